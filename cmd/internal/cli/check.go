package cli

import (
	"io"

	"sdj/cmd/internal/runner"
	"sdj/gitcore"
)

type checkCmd struct {
	Staged bool `required:"" help:"Check what is about to be committed."`
}

func (*checkCmd) Help() string {
	return `For a pre-commit hook. Fails if an agent run, or anyone on a task's branch, stages a protected file (HOOK-002), and if anyone stages a secret in .specdojo/ or the rules file.

Example:

	git sdj check --staged`
}

type checked struct {
	Files int `json:"files"`
}

func (c *checkCmd) Run(app *App) error {
	repo, err := app.Repo()
	if err != nil {
		return err
	}
	if repo.Root == "" {
		return gitcore.Invalid("a bare repository has nothing staged; run this in a checkout")
	}
	root, err := app.UserCheckout()
	if err != nil {
		return err
	}
	files, err := runner.CheckStaged(repo, root, app.Masker())
	if err != nil {
		return err
	}
	return output(app, checked{files}, func(io.Writer, checked) {})
}
