package runner

import (
	"errors"

	"sdj/events"
	"sdj/gitcore"
	"sdj/worktree"
)

// direct is a commit of a human's making, which needs no agent and no guard
// but goes through the queue like any other.
type direct struct {
	task    string
	target  worktree.Target
	base    gitcore.OID
	head    gitcore.Commit
	message string
	// record writes what the landing means. It runs before the target moves, and can refuse.
	record func(tx *events.Tx, merge gitcore.OID) error
}

func (r *Runner) landDirect(d direct) (gitcore.OID, error) {
	options := r.queueOptions()
	options.Publish = func(landed []worktree.Landed, move func() error) error {
		if err := r.compareShared(); err != nil {
			return err
		}
		return r.Ledger.Update(r.By, func(tx *events.Tx) error {
			if err := d.record(tx, landed[0].Merge); err != nil {
				return err
			}
			return r.moveTarget(tx, d.target, landed, move)
		})
	}
	queue := worktree.NewQueue(d.target, options)
	merge, err := queue.Land(r.ctx, worktree.Landing{
		Task: d.task, Head: d.head, Base: d.base, Message: d.message, Admit: func([]gitcore.Change) error { return nil },
	}, 0, func() {})
	return merge, errors.Join(err, queue.Close())
}

// refusalOf turns what would block a task into the refusal of a command.
func refusalOf(err error, what string) error {
	if _, already := errors.AsType[*gitcore.Refusal](err); already {
		return err
	}
	if failure := asSetback(err); failure != nil {
		return gitcore.Refuse("GIT-002", "%s, so the target is unchanged (%s): %s", what, failure.reason, failure.detail)
	}
	return err
}
