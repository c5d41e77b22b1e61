package runner

import (
	"context"
	"errors"
	"time"

	"sdj/events"
	"sdj/gitcore"
	"sdj/worktree"
)

// commit takes the change through the repository's hooks onto the task's branch.
func (j *job) commit(ctx context.Context, c *change) error {
	message := j.tree.WithTrailer(commitMessage(j.Config.CommitMessage, j.task, j.project, j.editor()))
	if head := j.tree.Head; head.Tree == c.Tree && j.tree.WithTrailer(head.Message) == head.Message {
		message = head.Message // committed by an earlier try, as the hooks left it
	}
	hooked, err := j.tree.RunHooks(ctx, c.Work, message, func(ctx context.Context, site worktree.Site, argv []string, stdin string) error {
		j.say(PhaseCommit, "running the commit hooks")
		_, err := j.caller().check(ctx, process{phase: PhaseCommit, site: site, argv: argv, stdin: stdin})
		return err
	})
	j.noticeUndone(hooked.Left)
	if err := errors.Join(j.checkHead(), err); err != nil {
		return err
	}
	work := hooked.Work
	c.message = j.tree.WithTrailer(hooked.Message)
	if work.Tree != c.Tree { // what hooks change is guarded like the agent's own edits
		changed, err := j.inspect(work)
		if err != nil {
			return err
		}
		if err := j.admit(changed); err != nil {
			return err
		}
	}
	if err := j.tree.Commit(ctx, work, c.message); err != nil {
		return err
	}
	return j.awaitApproval(work.Tree)
}

func (j *job) editor() string {
	if n := len(j.memo.Editors); n > 0 {
		return j.memo.Editors[n-1]
	}
	return j.By
}

func (j *job) awaitApproval(tree gitcore.OID) error {
	if j.entrance == approved {
		j.memo.Approved = tree
		return j.remember()
	}
	if j.task.Approve && j.memo.Approved != tree {
		return stop(events.BlockAwaitingApproval, "verified and committed; read it with `git sdj diff %s`", j.task.ID)
	}
	return nil
}

// land hands the branch to the queue, which also completes the task.
func (j *job) land(c change, arrived func()) error {
	for {
		err := j.enqueue(c, arrived)
		if !failedCheck(err) {
			return err
		}
		tip, tipErr := j.target.Tip()
		if tipErr != nil {
			return tipErr
		}
		if err := j.outwaitRed(j.ctx, tip, asSetback(err)); err != nil {
			return err
		}
	}
}

func (j *job) enqueue(c change, arrived func()) error {
	j.say(PhaseQueued, "for %s", j.target.Name)
	j.landing.Store(true)
	merge, err := j.queue(j.target).Land(j.ctx, worktree.Landing{
		Task: j.task.ID, Head: j.tree.Head, Base: j.tree.Base.ID, Message: c.message,
		Passed: c.passed, InPlace: j.tree.MadeInPlace(), Admit: j.admitMerge,
	}, j.linger(), arrived)
	j.landing.Store(err == nil) // no stack waits for a task that is only cleaning up
	if failure := asSetback(err); failure != nil {
		own := *failure // the queue may give one failure to many tasks
		return &own
	} else if err != nil {
		return err
	}
	j.completed = true
	j.landings.Store(landing{j.target.Name, merge}, true)
	j.say(PhaseDone, "landed on %s as %s", j.target.Name, merge.Short())
	return nil
}

// linger is how long the queue waits for agents that are still at work: a part
// of the time that this task has taken, which grows with the machine's load.
func (j *job) linger() time.Duration {
	return min(100*time.Millisecond+time.Since(j.started)/4, 2*time.Second)
}
