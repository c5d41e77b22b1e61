package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"sdj/cmd/internal/config"
	"sdj/gitcore"
	"sdj/hooks/install"
	"sdj/protect/confine"
)

type hooksCmd struct {
	Action string   `arg:"" enum:"install,uninstall" help:"install or uninstall."`
	CLI    []string `name:"cli" placeholder:"NAME" help:"Also set up this agent CLI, though it is not on PATH."`
}

func (*hooksCmd) Help() string {
	return `Makes Claude Code call the guard in this repository, and every other agent CLI that is on PATH, is a member or has settings here. Adds the staged check to lefthook's pre-commit. Your own settings stay as they are. A run guards its agents without this.

Examples:

	git sdj hooks install
	git sdj hooks install --cli codex,gemini
	git sdj hooks uninstall`
}

func (c *hooksCmd) Run(app *App) error {
	repo, err := app.Repo()
	if err != nil {
		return err
	}
	change := c.install
	if c.Action == "uninstall" {
		change = c.uninstall
	}
	changes, err := change(app, repo)
	if err != nil {
		return err
	}
	return output(app, changes, printHookChanges)
}

func (c *hooksCmd) install(_ *App, repo *gitcore.Repo) ([]install.Change, error) {
	known, named := install.CLIs(), c.CLI
	for _, name := range named {
		if !slices.Contains(known, name) {
			return nil, gitcore.Invalid("--cli: there are no hooks for %q; choose from %s", name, strings.Join(known, ", "))
		}
	}
	members, _ := config.LoadMembers(repo.Root) // the guard needs no configuration
	for _, name := range known {
		_, err := confine.LookPath(name)
		if err == nil || slices.ContainsFunc(members, func(m config.Member) bool { return m.Provider == name }) {
			named = append(named, name)
		}
	}
	return install.Install(repo, named)
}

func (c *hooksCmd) uninstall(app *App, repo *gitcore.Repo) ([]install.Change, error) {
	if err := app.RequirePerson("uninstall the hooks"); err != nil {
		return nil, err
	}
	if len(c.CLI) > 0 {
		return nil, gitcore.Invalid("uninstall takes the hooks out of every CLI; leave out --cli")
	}
	return install.Uninstall(repo)
}

func printHookChanges(w io.Writer, changes []install.Change) {
	if len(changes) == 0 {
		fmt.Fprintln(w, "No hooks are installed.")
	}
	for _, change := range changes {
		fmt.Fprintf(w, "%-9s  %s\n", change.Action, change.Path)
	}
	for _, change := range changes {
		if change.Next != "" {
			fmt.Fprintf(w, "Next: %s.\n", change.Next)
		}
	}
}
