package cli

import (
	"cmp"
	"io"
	"strings"

	"sdj/cmd/internal/runner"
	"sdj/cmd/internal/view"
	"sdj/events"
	"sdj/gitcore"
)

type diffCmd struct {
	ID string `arg:"" help:"The task."`
}

func (*diffCmd) Help() string {
	return `For a done task this is what its merge brought to the target. For any other it is what its worktree holds now, new files included.

Example:

	git sdj diff api`
}

type taskDiff struct {
	Task  string   `json:"task"`
	Files []string `json:"files"`
	Patch string   `json:"patch"`
}

func (c *diffCmd) Run(app *App) error {
	entry, err := app.Entry(c.ID)
	if err != nil {
		return err
	}
	from, to, err := app.changeOf(entry)
	if err != nil {
		return err
	}
	if to == "" && !app.JSON {
		app.Warn("%s has no change to show: it is %s, without a branch or a merge", entry.ID, entry.State)
	}
	changes, err := app.repo.DiffTrees(from, to)
	if err != nil {
		return err
	}
	return app.showDiff(entry.ID, from, to, changes)
}

func (a *App) showDiff(id string, from, to gitcore.OID, changes []gitcore.Change) error {
	var patch strings.Builder
	if len(changes) > 0 {
		if err := a.repo.Patch(&patch, from, to); err != nil {
			return err
		}
	}
	diff := taskDiff{Task: id, Files: gitcore.Paths(changes), Patch: a.Masker().Mask(patch.String())}
	return output(a, diff, func(w io.Writer, d taskDiff) { view.Patch(w, d.Patch) })
}

// Entry is where one task stands.
func (a *App) Entry(id string) (events.Entry, error) {
	return find(a, func(s *events.State) (events.Entry, error) { return s.Entry(id) })
}

// changeOf returns the trees before and after a task's change, or none.
func (a *App) changeOf(entry events.Entry) (from, to gitcore.OID, err error) {
	if entry.MergeCommit != "" {
		return runner.LandedChange(a.repo, entry.MergeCommit)
	}
	manager := runner.WorktreesOf(a.repo, a.Project, entry.Claim)
	if kept, err := manager.Kept(entry.ID); err != nil || !kept {
		return "", "", err
	}
	fallback, _, _ := a.Target() // for a branch made before any claim
	tip, err := manager.Target(cmp.Or(entry.Claim.Target, fallback)).Tip()
	if err != nil {
		return "", "", err
	}
	return manager.Inspect(entry.ID, tip)
}
