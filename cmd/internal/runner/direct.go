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
	queue := worktree.NewQueue(d.target, r.queueOptions(d.target, func(tx *events.Tx, l worktree.Landed) error { return d.record(tx, l.Merge) }))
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
	if errors.Is(err, worktree.ErrStranded) {
		return gitcore.Refuse("GIT-002", "%s, because the target was rewritten meanwhile; repeat the command", what)
	}
	if failure := asSetback(err); failure != nil {
		return gitcore.Refuse("GIT-002", "%s, so the target is unchanged (%s): %s", what, failure.reason, failure.detail)
	}
	return err
}
