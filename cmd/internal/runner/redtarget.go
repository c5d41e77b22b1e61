package runner

import (
	"context"
	"errors"
	"sync"

	"sdj/gitcore"
	"sdj/worktree"
)

// redTargets keeps a target that fails its own checks from being blamed on
// each task in turn. The first task to meet such a tree goes on, since making
// it pass may be its very job. A second one waits for the first, and if the
// tree is still there it is put back and nothing more starts from that tree.
type redTargets struct {
	mu    sync.Mutex
	first map[gitcore.OID]*job
	held  map[gitcore.OID]bool
}

// meet returns the job to wait for, or nil, and whether the tree is news.
func (t *redTargets) meet(tree gitcore.OID, j *job) (earlier *job, news bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.first == nil {
		t.first, t.held = map[gitcore.OID]*job{}, map[gitcore.OID]bool{}
	}
	if t.first[tree] == nil {
		t.first[tree] = j
		return nil, true
	}
	for _, first := range t.first {
		if first == j { // others may be waiting for it
			return nil, false
		}
	}
	return t.first[tree], false
}

func (t *redTargets) hold(tree gitcore.OID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.held[tree] = true
}

func (t *redTargets) holds(tree gitcore.OID) bool {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.held[tree]
}

// checkTarget finds out whether a failed check fails on the target as well. It
// returns errPutBack if the task should not be held to account for it.
func (j *job) checkTarget(ctx context.Context, failure *setback) (red bool, err error) {
	tip, err := j.target.Tip()
	if err != nil {
		return false, err
	}
	err = j.queue(j.target).VerifyTarget(j.ctx, tip)
	failed, red := errors.AsType[*worktree.CheckError](err)
	if !red {
		return tip.ID != j.tree.Base.ID, err // it may have been red at the task's base
	}
	earlier, news := j.red.meet(tip.Tree, j)
	if news {
		j.notice("the target %s is already red at %s, without any task's change: %s", j.target.Name, tip.ID.Short(), firstLine(asSetback(failed).detail))
	}
	if earlier == nil {
		failure.detail += "\nThe checks fail on " + j.target.Name + " too, without this change."
		return true, nil
	}
	select {
	case <-earlier.over:
	case <-ctx.Done():
		return true, context.Cause(ctx)
	}
	if now, err := j.target.Tip(); err != nil || now.Tree != tip.Tree {
		return true, err
	}
	j.red.hold(tip.Tree)
	return true, errPutBack
}
