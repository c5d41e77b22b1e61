package cli

import (
	"fmt"
	"io"

	"sdj/cmd/internal/importer"
	"sdj/cmd/internal/view"
	"sdj/events"
	"sdj/worktree"
)

type importCmd struct {
	Source string `arg:"" help:"A YAML or JSON file, a directory of them, or - for standard input."`
}

func (*importCmd) Help() string {
	return `Tasks that are on the ledger already stay as they are, so a second import changes nothing.

Example:

	git sdj import plan.yaml`
}

func (c *importCmd) Run(app *App) error {
	drafts, err := importer.Read(c.Source, app.Stdin)
	if err != nil {
		return err
	}
	var report events.Imported
	err = app.Update(func(tx *events.Tx) (err error) {
		report, err = tx.Import(drafts)
		return err
	})
	if err != nil {
		return err
	}
	if len(report.Differ) > 0 {
		app.Warn("already on the ledger with another definition, which is kept: %s; change a task with `git sdj edit`", worktree.List(report.Differ))
	}
	return output(app, report, func(w io.Writer, r events.Imported) {
		fmt.Fprint(w, "imported ", view.Count(len(r.Added), "task"))
		if len(r.Present) > 0 {
			fmt.Fprintf(w, ", %d already present", len(r.Present))
		}
		fmt.Fprintln(w)
	})
}
