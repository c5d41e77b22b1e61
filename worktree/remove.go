package worktree

import (
	"errors"
	"fmt"
	"slices"

	"sdj/gitcore"
)

// UnlandedError means that a worktree was kept because it holds work.
type UnlandedError struct {
	Dir   string
	Files []string
}

func (e *UnlandedError) Error() string {
	return fmt.Sprintf("%s holds changes that have not landed: %s", e.Dir, List(e.Files))
}

// Remove gives up the worktree and deletes the branch, whose commits the
// caller knows to have landed. Only ignored files and what setup made may go
// with it; anything else is an *UnlandedError.
func (t *Task) Remove() error {
	if err := t.checkNothingUncommitted(); err != nil {
		return err
	}
	// From here a crash leaves a spare, which the next run or gc takes away.
	if err := markSpare(t.checkout); err != nil {
		return err
	}
	if err := t.checkout.DropBranch(t.Branch, t.Head.ID); err != nil {
		return err
	}
	if !t.Fresh { // a shell or an editor may be open there, and would follow it to the next task
		return t.checkout.Delete()
	}
	return t.manager.recycle(t.checkout)
}

func (t *Task) checkNothingUncommitted() error {
	status, err := t.checkout.WithIndex(t.path(headIndex)).Status()
	if err != nil {
		return err
	}
	if !status.Dirty() && len(status.Staged)+len(status.Nested) == 0 && !gitcore.Exists(t.path("modules")) {
		return nil
	}
	work, err := t.Capture()
	if err != nil {
		return err
	}
	changes, err := t.manager.repo.DiffTrees(t.Head.Tree, work.Tree)
	moved, movedErr := t.checkout.MovedSubmodules()
	if files := slices.Concat(gitcore.Paths(changes), work.Nested, without(moved, work.Nested)); len(files) > 0 {
		return &UnlandedError{Dir: t.Dir, Files: files}
	}
	return errors.Join(err, movedErr)
}
