package cli

import (
	"errors"

	"sdj/cmd/internal/importer"
	"sdj/cmd/internal/view"
	"sdj/events"
	"sdj/worktree"
)

type importCmd struct {
	Source string `arg:"" help:"A file, a directory, or - for standard input."`
	Format string `placeholder:"NAME" help:"native, beads, taskmaster, speckit, backlog, github or checklist. Default: what the content shows."`
	Tag    string `placeholder:"NAME" help:"The Task Master tag to import. Default: master."`
	DryRun bool   `help:"Show what would be added, and change nothing."`
}

// errDryRun abandons a transaction that has passed every check.
var errDryRun = errors.New("dry run")

func (*importCmd) Help() string {
	return `Reads our own YAML or JSON, beads, Task Master, Spec Kit, Backlog.md, GitHub issues and Markdown checklists, and lists what it cannot carry over. A second import adds only what is new: a task that is on the ledger already changes only by coming to need a new one.

Examples:

	git sdj import plan.yaml
	git sdj import TODO.md --dry-run
	gh issue list --state all --limit 1000 --json number,title,body,state,stateReason,labels,url,parent,blockedBy | git sdj import -`
}

func (c *importCmd) Run(app *App) error {
	source, err := importer.Read(c.Source, app.Stdin, importer.Options{Format: c.Format, Tag: c.Tag})
	if err != nil {
		return err
	}
	app.KeepCache = c.DryRun
	var report view.ImportReport
	err = app.Update(func(tx *events.Tx) (err error) {
		report, err = c.apply(tx, source)
		return err
	})
	if err != nil && !errors.Is(err, errDryRun) {
		return err
	}
	for i, note := range report.Notes {
		report.Notes[i] = app.Masker().Mask(note)
		app.Warn("%s", view.Line(report.Notes[i]))
	}
	if len(report.Differ) > 0 {
		app.Warn("already on the ledger with another definition, which is kept: %s; change a task with `git sdj edit`, or give a different backlog its own --project", worktree.List(report.Differ))
	}
	return output(app, report, view.Import)
}

func (c *importCmd) apply(tx *events.Tx, source importer.Result) (report view.ImportReport, err error) {
	report = view.ImportReport{Format: source.Format, DryRun: c.DryRun}
	if report.Imported, report.Notes, err = source.Into(tx); err != nil || !c.DryRun {
		return report, err
	}
	all := tx.Entries()
	report.Preview = all[len(all)-len(report.Added):]
	return report, errDryRun
}
