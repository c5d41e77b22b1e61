package cli

import (
	"fmt"
	"io"

	"sdj/cmd/internal/scaffold"
)

type initCmd struct {
	IncludeEnv bool `help:"List ignored .env files in a new .worktreeinclude, so that worktrees get a copy. Agents can then read them."`
}

func (*initCmd) Help() string {
	return `Looks for agent CLIs on PATH, the current branch, lock files and a test command. A file that exists is never changed.

Example:

	git sdj init`
}

func (c *initCmd) Run(app *App) error {
	repo, err := app.Repo()
	if err != nil {
		return err
	}
	options, err := scaffold.Inspect(repo)
	if err != nil {
		return err
	}
	options.IncludeEnv = c.IncludeEnv
	report, err := scaffold.Init(options)
	if err != nil {
		return err
	}
	err = output(app, report, func(w io.Writer, r scaffold.Report) {
		for _, name := range r.Created {
			fmt.Fprintln(w, "created", name)
		}
		for _, name := range r.Kept {
			fmt.Fprintln(w, "kept", name, "as it is")
		}
	})
	for _, advice := range report.Next {
		app.Warn("%s", advice)
	}
	return err
}
