package runner

import (
	"context"
	"errors"
	"slices"

	"sdj/events"
	"sdj/worktree"
)

// verify runs the checks in the task's worktree. If they failed because its base
// was red, they run again on the newer target, which costs no agent and no repair.
func (j *job) verify(ctx context.Context, c *change) error {
	if tip, err := j.target.Tip(); err != nil {
		return err
	} else if c.empty && tip.ID != j.tree.Base.ID { // no merge will follow, so this is the only look at the target
		if err := j.rebuild(ctx, c); err != nil {
			return err
		}
	}
	for {
		err := j.runChecks(ctx, c)
		if !failedCheck(err) || ctx.Err() != nil {
			return err
		}
		if err := j.outwaitRed(ctx, j.tree.Base, asSetback(err)); err != nil {
			return err
		}
		if err := j.rebuild(ctx, c); err != nil {
			return err
		}
	}
}

// rebuild puts the change on the newest target.
func (j *job) rebuild(ctx context.Context, c *change) (err error) {
	if err := j.catchUp(false); err != nil {
		return err
	}
	if err := j.prepare(ctx); err != nil {
		return err
	}
	*c, err = j.guard()
	return err
}

func failedCheck(err error) bool {
	failure := asSetback(err)
	return failure != nil && failure.reason == events.BlockVerifyFailed && failure.repairable
}

// runChecks notes what the checks said.
func (j *job) runChecks(ctx context.Context, c *change) error {
	pure, err := j.couldSpareIntegration(*c)
	if err != nil {
		return err
	}
	result := j.latest()
	left, err := j.preserve(*c, func() error {
		return j.caller().steps(PhaseVerify, j.Config.Verify, &result.Checks)(ctx, worktree.Site{Dir: j.tree.Dir})
	})
	result.LeftBehind = firstPaths(slices.Concat(left.Ignored, left.BySetup, left.Undone))
	if err := errors.Join(err, j.notePrepared()); err != nil {
		return err
	}
	if pure {
		c.passed = c.Tree
	}
	result.Outcome = events.OutcomeVerified
	if c.empty {
		result.Outcome = events.OutcomeUnchanged
	}
	return nil
}

// preserve runs code in the worktree that has no business changing the work or HEAD.
func (j *job) preserve(c change, run func() error) (worktree.Leftovers, error) {
	left, err := j.tree.Preserve(c.Work, run)
	j.noticeUndone(left)
	return left, errors.Join(j.checkHead(), err)
}

func (j *job) noticeUndone(left worktree.Leftovers) {
	if len(left.Undone) > 0 {
		j.say(PhaseNotice, "put back what changed meanwhile: %s; if an edit there was yours, `git show %s:PATH` has it", worktree.List(left.Undone), left.Was.Short())
	}
}

// couldSpareIntegration reports whether a pass here would be a pass of the very tree that lands.
func (j *job) couldSpareIntegration(c change) (bool, error) {
	tip, err := j.target.Tip()
	if err != nil || tip.ID != j.tree.Base.ID || len(j.Config.Verify) == 0 || len(j.underway()) > 1 { // with company it will be one of a stack
		return false, err
	}
	return j.tree.Pure(c.Work)
}
