package worktree

import (
	"bytes"
	"errors"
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
	work, err := t.Capture()
	if err != nil {
		return err
	}
	merge, err := t.mergeWith(work, target.ID, "")
	if err != nil {
		return err
	}
	if merge.Conflicted && !keepConflicts {
		return &ConflictError{merge.Files}
	}
	incoming, err := t.manager.repo.DiffTrees(work.Tree, merge.Tree)
	if err != nil {
		return err
	}
	t.state.Conflicts = slices.Compact(slices.Sorted(slices.Values(append(t.state.Conflicts, merge.Files...))))
	if made := t.state.Preparation.Made; len(overlap(gitcore.Paths(made), gitcore.Paths(incoming))) > 0 {
		t.state.Preparation.For = "" // the merge overwrites something that setup made
	}
	if err := errors.Join(t.save(), t.apply(work, incoming)); err != nil {
		return err
	}
	return t.adoptBase(target, merge.Tree)
}

// mergeWith merges a commit into the work, which contains the commit known too.
func (t *Task) mergeWith(work Work, theirs, known gitcore.OID) (gitcore.Merge, error) {
	batch := t.manager.repo.NewBatch()
	parents := []gitcore.OID{t.Head.ID, t.checkout.MergeHead(), known}
	ours, err := batch.Commit(gitcore.NewCommit{Tree: work.Tree, Parents: parents, Message: "work in progress"})
	if err := errors.Join(err, batch.Flush()); err != nil {
		return gitcore.Merge{}, err
	}
	return t.manager.repo.MergeTree(ours, theirs)
}

// adoptBase records that the files now contain the target. A branch without
// commits of its own simply moves there.
func (t *Task) adoptBase(target gitcore.Commit, merged gitcore.OID) (err error) {
	if t.Head.ID == t.Base.ID {
		merged, err = target.Tree, t.moveHead(target)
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
	err := ReadChanges(t.manager.repo, work.Changes, func(path string, before, after []byte) {
		if countMarkers(after) > countMarkers(before) && (t.merged() || slices.Contains(t.state.Conflicts, path)) {
			marked = append(marked, path)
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
// leaves a file. The slices are valid only during the call.
func ReadChanges(repo *gitcore.Repo, changes []gitcore.Change, visit func(path string, before, after []byte)) error {
	var names, paths []string
	for _, change := range changes {
		if change.New.ID != "" && change.New.Mode != gitcore.ModeSubmodule {
			names = append(names, string(change.Old.ID), string(change.New.ID))
			paths = append(paths, change.Path)
		}
	}
	var before []byte
	return repo.ReadMany(names, func(i int, object gitcore.Object) error {
		if i%2 == 0 {
			before = append(before[:0], object.Data...)
		} else {
			visit(paths[i/2], before, object.Data)
		}
		return nil
	})
}
