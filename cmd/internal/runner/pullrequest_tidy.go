package runner

import (
	"errors"

	"sdj/events"
	"sdj/gitcore"
	"sdj/worktree"
)

// tidyMerged removes what is left here of merged tasks, whichever clone saw the merge.
func (s *schedule) tidyMerged() error {
	ids, err := s.worktrees.Remains()
	for _, id := range ids {
		task, pushed, readErr := s.pushedWork(id)
		if readErr == nil && len(pushed) > 0 {
			readErr = s.removeMerged(task, pushed)
		}
		err = errors.Join(err, readErr)
	}
	return err
}

// pushedWork lists the commits that a done task has offered since its claim.
// This clone may never have seen the last of them.
func (s *schedule) pushedWork(id string) (task events.Entry, pushed []gitcore.OID, err error) {
	err = s.Ledger.View(func(state *events.State) error {
		if task, _ = state.Entry(id); task.ID != id || task.State != events.Done || s.passed[id] {
			return nil
		}
		past, err := state.Events(id)
		for _, e := range past {
			if p, found := proposalIn(e.Block); found {
				pushed = append(pushed, p.head)
			} else if e.Type == events.EventClaim {
				pushed = nil
			}
		}
		return err
	})
	return task, pushed, err
}

func (s *schedule) removeMerged(task events.Entry, pushed []gitcore.OID) error {
	tip, err := s.worktrees.Target(task.Claim.Target).Tip()
	if err != nil {
		return err
	}
	if there, err := s.Repo.Contains(tip.ID, gitcore.OID(task.MergeCommit)); err != nil || !there {
		return err
	}
	lock, err := LockTask(s.Repo, s.project, task.ID)
	if errors.Is(err, gitcore.ErrBusy) {
		return nil
	} else if err != nil {
		return err
	}
	defer lock.Close()
	tree, err := s.worktrees.Open(task.ID, tip, "")
	if err == nil {
		err = s.removeIfPushed(tree, pushed)
	}
	if err != nil {
		s.passed[task.ID] = true // said once in a run
		s.notice("the worktree of %s is kept: %v", task.ID, err)
	}
	return nil
}

func (r *Runner) removeIfPushed(tree *worktree.Task, pushed []gitcore.OID) error {
	for _, head := range pushed {
		if there, err := r.Repo.Contains(head, tree.Head.ID); err != nil {
			return err
		} else if there {
			return tree.Remove()
		}
	}
	return errors.New("its branch has commits that were not in the pull request")
}
