package runner

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"sdj/gitcore"
	"sdj/worktree"
)

var errRedTarget = fmt.Errorf("%w: the target fails its own checks", errPutBack)

// redTargets keeps a target that fails its own checks from being blamed on each
// task in turn. A task that meets one is parked while any other is at work, since
// that one may mend it. When all are parked, the first gets its repairs, since
// mending it may be its own job. If the tree is still there then, the rest are put back.
type redTargets struct {
	mu     sync.Mutex
	first  map[gitcore.OID]*job
	held   map[string]gitcore.OID // by task: the tree that it was put back from
	parked map[*job]gitcore.OID
}

// park returns whether the tree is news.
func (t *redTargets) park(j *job, tree gitcore.OID) (news bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.first == nil {
		t.first, t.held, t.parked = map[gitcore.OID]*job{}, map[string]gitcore.OID{}, map[*job]gitcore.OID{}
	}
	t.parked[j] = tree
	if news = t.first[tree] == nil; news {
		t.first[tree] = j
	}
	return news
}

func (t *redTargets) unpark(j *job) {
	t.mu.Lock()
	defer t.mu.Unlock()
	delete(t.parked, j)
}

// awake lists the runner's jobs that are not parked.
func (t *redTargets) awake(r *Runner) (jobs []*job) {
	r.mu.Lock()
	defer r.mu.Unlock()
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, j := range r.jobs {
		if t.parked[j] == "" {
			jobs = append(jobs, j)
		}
	}
	return jobs
}

// lead is the first job that met a tree, or nil once that has ended.
func (t *redTargets) lead(tree gitcore.OID) *job {
	t.mu.Lock()
	defer t.mu.Unlock()
	first := t.first[tree]
	if first == nil {
		return nil
	}
	select {
	case <-first.over:
		return nil
	default:
		return first
	}
}

func (t *redTargets) hold(task string, tree gitcore.OID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.held[task] = tree
}

func (t *redTargets) holds(task string, tree gitcore.OID) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.held[task] == tree
}

// outwaitRed follows a check that failed on top of base, a commit of the target.
// It returns nil if base is red itself and the target has left it behind, and
// else the failure that the task must answer for, or errPutBack.
func (j *job) outwaitRed(ctx context.Context, base gitcore.Commit, failure *setback) error {
	err := j.queue(j.target).VerifyTarget(j.ctx, base)
	failed, red := errors.AsType[*worktree.CheckError](err)
	if err == nil {
		return failure
	} else if !red {
		return errors.Join(err, j.noteFailure(failure))
	}
	defer j.red.unpark(j)
	if j.red.park(j, base.Tree) {
		j.notice("the target %s is already red at %s, without any task's change: %s", j.target.Name, base.ID.Short(), firstLine(asSetback(failed).detail))
	}
	for ; ctx.Err() == nil; time.Sleep(50 * time.Millisecond) {
		idle := len(j.red.awake(j.Runner)) == 0 // read first: a job lands before it ends
		if tip, err := j.target.Tip(); err != nil || tip.Tree != base.Tree {
			return err
		}
		if err := j.Ledger.View(j.stillHeld); err != nil {
			return err
		}
		switch lead := j.red.lead(base.Tree); {
		case idle && lead == j:
			return failure
		case idle && lead == nil:
			j.red.hold(j.task.ID, base.Tree)
			err := j.noteFailure(failure)
			j.memo.StandsFor = j.brief()
			return errors.Join(errRedTarget, err)
		}
	}
	return context.Cause(ctx)
}

// checkTarget reports whether the task is the one that answers for a red
// target, and if so says that in the failure.
func (j *job) checkTarget(failure *setback) (red bool, err error) {
	tip, err := j.target.Tip()
	if red = err == nil && j.red.lead(tip.Tree) == j; red {
		failure.detail += "\nThe checks fail on " + j.target.Name + " too, without this change."
	}
	return red, err
}
