package worktree

import (
	"bytes"
	"slices"

	"sdj/gitcore"
)

// CatchUp merges the target into the worktree, leaving the result uncommitted.
// On a conflict it returns a *ConflictError and changes nothing, unless
// keepConflicts asks for the markers to be left in the files (GIT-003).
func (t *Task) CatchUp(target gitcore.Commit, keepConflicts bool) error {
	if t.Base.ID == target.ID {
		return nil
	}
	merge, err := t.mergeWith(target.ID)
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

func (t *Task) mergeWith(theirs gitcore.OID) (in inflow, err error) {
	if in.work, err = t.Capture(); err != nil {
		return in, err
	}
	if in.Merge, err = t.manager.mergeInto(in.work.Tree, t.ancestors(), theirs); err != nil {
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

// takeIn writes a merge to the files, conflict markers and all.
func (t *Task) takeIn(in inflow) error {
	t.state.Conflicts = slices.Compact(slices.Sorted(slices.Values(append(t.state.Conflicts, in.Files...))))
	if made := t.state.Preparation.Made; len(overlap(gitcore.Paths(made), gitcore.Paths(in.changes))) > 0 {
		t.state.Preparation.For = "" // the merge overwrites something that setup made
	}
	if err := t.save(); err != nil {
		return err
	}
	return t.apply(in.work, in.changes)
}

// adoptBase records that the files now contain the target. A branch without
// commits of its own simply moves there.
func (t *Task) adoptBase(target gitcore.Commit, merged gitcore.OID) (err error) {
	if t.Head.ID == t.Base.ID {
		merged, err = target.Tree, t.moveHead(target, nil)
	} else {
		err = t.checkout.SetMergeHead(target.ID)
	}
	if err != nil {
		return err
	}
	t.Base = target
	if err := t.checkout.WithIndex(t.path(headIndex)).ResetIndex(merged); err != nil {
		return err
	}
	return linkIndex(t.path(headIndex), t.path(realIndex))
}

// Conflicts lists the files that conflicted when the target was merged in, until the next commit.
func (t *Task) Conflicts() []string { return t.state.Conflicts }

// Unresolved lists the changed files that have gained conflict markers from a merge.
func (t *Task) Unresolved(work Work) ([]string, error) {
	if len(t.state.Conflicts) == 0 && t.Head.ID == t.Base.ID {
		return nil, nil
	}
	var marked []string
	err := ReadChanges(t.manager.repo, work.Changes, func(file gitcore.Change, before, after []byte) {
		if countMarkers(after) > countMarkers(before) && (t.merged() || slices.Contains(t.state.Conflicts, file.Path)) {
			marked = append(marked, file.Path)
		}
	})
	return marked, err
}

// merged reports whether the branch is in, or ends in, a merge.
func (t *Task) merged() bool {
	return t.checkout.MergeHead() != "" || t.Head.ID != t.Base.ID && len(t.Head.Parents) > 1
}

func countMarkers(content []byte) (n int) {
	for line := range bytes.Lines(content) {
		if bytes.HasPrefix(line, []byte("<<<<<<<")) || bytes.HasPrefix(line, []byte(">>>>>>>")) {
			n++
		}
	}
	return n
}

// ReadChanges calls visit with the content before and after each change that
// leaves a file. The slices are valid only during the call, and nil past gitcore.MaxObjectSize.
func ReadChanges(repo *gitcore.Repo, changes []gitcore.Change, visit func(change gitcore.Change, before, after []byte)) error {
	var names []string
	var files []gitcore.Change
	for _, change := range changes {
		if change.New.ID != "" && change.New.Mode != gitcore.ModeSubmodule {
			names = append(names, string(change.Old.ID), string(change.New.ID))
			files = append(files, change)
		}
	}
	var before []byte
	return repo.ReadMany(names, func(i int, object gitcore.Object) error {
		if i%2 == 0 {
			before = append(before[:0], object.Data...)
		} else {
			visit(files[i/2], before, object.Data)
		}
		return nil
	})
}
