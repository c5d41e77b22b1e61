package worktree

import (
	"errors"

	"sdj/gitcore"
)

// Pure reports whether the worktree holds exactly work's tree and was set up
// for it, so that a check passed here has been passed by that tree.
func (t *Task) Pure(work Work) (bool, error) {
	if len(work.ignored) > 0 || work.files != work.Tree || t.manager.SetupID != "" || gitcore.Exists(t.path("modules")) {
		return false, nil
	}
	extra, err := t.scratch().Unindexed()
	return len(extra) == 0, err
}

// Leftovers are files in a worktree that will not land.
type Leftovers struct {
	Ignored []string
	Undone  []string // changed by what Preserve ran, and put back
	BySetup []string
}

// Preserve runs something that may change files, such as the checks, and then
// puts the work back as it was.
func (t *Task) Preserve(work Work, run func() error) (Leftovers, error) {
	t.state.Frozen = work.files
	if err := t.save(); err != nil {
		return Leftovers{}, err
	}
	runErr := run()
	status, err := t.restore(work.files)
	if err == nil {
		err = errors.Join(t.disown(status, work.ignored, work.Nested), t.save())
	}
	left := Leftovers{status.Ignored, append(status.Changed, status.Deleted...), gitcore.Paths(t.state.Preparation.Made)}
	return left, errors.Join(runErr, err)
}

// restore makes the files that are not ignored hold a tree.
func (t *Task) restore(files gitcore.OID) (gitcore.Status, error) {
	scratch := t.scratch()
	if err := t.state.Byproducts.add(t.checkout, nil); err != nil { // no agent has run since the capture
		return gitcore.Status{}, err
	}
	status, err := statusWithout(scratch, t.foreign)
	if err == nil && status.Dirty() {
		if err = scratch.Stage(status); err == nil {
			err = scratch.ResetFiles(files)
		}
	}
	if err != nil {
		return status, err
	}
	t.state.Frozen = ""
	return status, t.save()
}

// Thaw takes away what checks or hooks had made when a crash cut them short.
func (t *Task) Thaw() error {
	if t.state.Frozen == "" {
		return nil
	}
	// A `git gc` may have pruned the tree; then the files on disk are all there is.
	if t.scratch().LoadIndex(t.state.Frozen) == nil && t.intact(t.state.Frozen) {
		_, err := t.restore(t.state.Frozen)
		return err
	}
	t.state.Frozen = ""
	return t.save()
}

func (t *Task) intact(tree gitcore.OID) bool {
	changes, err := t.manager.repo.DiffTrees(t.Head.Tree, tree)
	for _, change := range changes {
		if err == nil && change.New.ID != "" && change.New.Mode != gitcore.ModeSubmodule {
			_, err = t.manager.repo.Read(string(change.New.ID))
		}
	}
	return err == nil
}
