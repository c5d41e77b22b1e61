package worktree

import (
	"errors"
	"slices"

	"sdj/gitcore"
)

// CatchUp merges the target into the worktree, leaving the result uncommitted.
// On a conflict it returns a *ConflictError and changes nothing, unless
// keepConflicts asks for the markers to be left in the files (GIT-003).
// The target may have parts of the work already, as the commits in shipped.
func (t *Task) CatchUp(target gitcore.Commit, keepConflicts bool, shipped ...gitcore.OID) error {
	if t.Base.ID == target.ID {
		return nil
	}
	onTarget, err := t.manager.repo.IsAncestor(t.Base.ID, target.ID)
	if err != nil {
		return err
	}
	var merge inflow
	if t.Stranded = !onTarget; t.Stranded {
		merge, err = t.replay(target)
	} else {
		merge, err = t.mergeWith(target.ID, shipped...)
	}
	if err != nil {
		return err
	}
	if merge.Conflicted && !keepConflicts {
		return &ConflictError{merge.Files}
	}
	t.state.Merging = target.ID
	if err := t.takeIn(merge); err != nil {
		return err
	}
	if err := t.adoptBase(target, merge.Tree); err != nil {
		return err
	}
	t.state.Merging = ""
	return t.save()
}

// FinishCatchUp repeats a CatchUp that was cut short. Until then, the target's
// changes in the files would pass for the task's own.
func (t *Task) FinishCatchUp() error {
	if t.state.Merging == "" {
		return nil
	}
	target, err := t.manager.repo.ReadCommit(string(t.state.Merging))
	if err == nil && target.ID != "" {
		err = t.CatchUp(target, true)
	}
	if err != nil {
		return err
	}
	t.state.Merging = ""
	return t.save()
}

// inflow is a merge into the work that has not reached the files yet.
type inflow struct {
	gitcore.Merge
	work    Work
	changes []gitcore.Change
}

func (t *Task) mergeWith(theirs gitcore.OID, contained ...gitcore.OID) (inflow, error) {
	return t.inflow(func(work Work) (gitcore.Merge, error) {
		return t.manager.mergeInto(work.Tree, append(t.ancestors(), contained...), theirs)
	})
}

func (t *Task) inflow(merge func(Work) (gitcore.Merge, error)) (in inflow, err error) {
	if in.work, err = t.Capture(); err != nil {
		return in, err
	}
	if in.Merge, err = merge(in.work); err != nil {
		return in, err
	}
	in.changes, err = t.manager.repo.DiffTrees(in.work.Tree, in.Tree)
	return in, err
}

// ancestors lists the commits that the files contain.
func (t *Task) ancestors() []gitcore.OID {
	if t.checkout.Dir == "" {
		return []gitcore.OID{t.Head.ID}
	}
	return []gitcore.OID{t.Head.ID, t.checkout.MergeHead(), t.Shared()}
}

// mergeInto merges a commit into a tree that contains other commits.
func (m *Manager) mergeInto(tree gitcore.OID, contained []gitcore.OID, theirs gitcore.OID) (gitcore.Merge, error) {
	batch := m.repo.NewBatch()
	ours := batch.Draft(tree, contained...)
	if err := batch.Flush(); err != nil {
		return gitcore.Merge{}, err
	}
	return m.repo.MergeTree(ours, theirs)
}

// mergeTrees merges two trees as if both had been made from a commit.
func (m *Manager) mergeTrees(base, ours, theirs gitcore.OID) (gitcore.Merge, error) {
	batch := m.repo.NewBatch()
	other := batch.Draft(theirs, base)
	if err := batch.Flush(); err != nil {
		return gitcore.Merge{}, err
	}
	return m.mergeInto(ours, []gitcore.OID{base}, other)
}

// takeIn writes a merge to the files, conflict markers and all.
func (t *Task) takeIn(in inflow) error {
	t.state.Conflicts = slices.Compact(slices.Sorted(slices.Values(append(t.state.Conflicts, in.Files...))))
	if err := t.noteUnmarked(in.Merge); err != nil {
		return err
	}
	if err := t.save(); err != nil {
		return err
	}
	return t.apply(in.work, in.changes)
}

// adoptBase records that the files now contain the target. A branch without
// commits of its own simply moves there, and so does a stranded one, whose commits are in the files.
func (t *Task) adoptBase(target gitcore.Commit, merged gitcore.OID) (err error) {
	hasCommits := t.Head.ID != t.Base.ID
	if hasCommits && t.Stranded || t.state.Carried != "" {
		t.state.Carried = merged
	} else if !hasCommits {
		merged = target.Tree
	}
	if hasCommits && !t.Stranded {
		err = t.checkout.SetMergeHead(target.ID)
	} else {
		err = errors.Join(t.save(), t.checkout.SetMergeHead(""), t.moveHead(target, nil))
	}
	if err != nil {
		return err
	}
	t.Base, t.state.Base, t.Stranded = target, target.ID, false
	if err := t.checkout.WithIndex(t.path(headIndex)).ResetIndex(merged); err != nil {
		return err
	}
	return linkIndex(t.path(headIndex), t.path(realIndex))
}
