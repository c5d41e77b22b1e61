package events

import (
	"fmt"
	"slices"
	"strings"
)

// contest is how the two ledgers disagree about one task.
type contest struct {
	moved  bool   // the remote changed its state
	holder string // who took it on the remote, unless a local claim followed
	lost   bool   // a local change of its state did not apply
}

type contests map[string]contest

func (r *replay) replayEvents() error {
	onRemote := map[string]Type{}
	for _, e := range r.theirs.events {
		onRemote[e.ID] = e.Type
	}
	tasks := r.contests()
	for _, e := range r.ours.events {
		if e.Type == EventVoid {
			continue
		}
		localID := e.Task
		e.Task = r.id(localID)
		c := tasks[e.Task]
		var err error
		if kind, present := onRemote[e.ID]; present {
			c.lost = c.lost || kind != e.Type
		} else if c, err = r.replayEvent(e, localID, tasks); err != nil {
			return err
		}
		tasks[e.Task] = c
	}
	return nil
}

func (r *replay) contests() contests {
	ours := map[string]bool{}
	for _, e := range r.ours.events {
		ours[e.ID] = true
	}
	tasks := contests{}
	for _, e := range r.theirs.events {
		if !changesState(e) {
			continue
		}
		c := tasks[e.Task]
		c.moved = c.moved || !ours[e.ID]
		switch {
		case ours[e.ID] && e.Type == EventClaim:
			c.holder = ""
		case !ours[e.ID] && (e.Type == EventClaim || e.Type == EventUnblock && e.Run != ""):
			c.holder = e.By
		}
		tasks[e.Task] = c
	}
	return tasks
}

func (r *replay) replayEvent(e Event, localID string, tasks contests) (contest, error) {
	c := tasks[e.Task]
	n, err := r.tx.lookup(e.Task)
	if err != nil {
		return c, err
	}
	if step, _ := transitionFor(e); e.Imported && step.to == r.tx.nodes[n].status() {
		return c, nil // both imported it so
	}
	r.report.Replayed++
	if why := r.obstacle(e, n, localID, tasks); why != "" {
		c.lost = true
		content, err := encode(e)
		if err != nil {
			return c, err
		}
		return c, r.conflict(e, Conflict{e.Task, string(e.Type), why + leftInGit(e)}, string(content))
	}
	if e.Type == EventClaim {
		c.holder = ""
	}
	_, err = r.tx.record(e)
	return c, err
}

// obstacle says why an event no longer applies, if it does not.
func (r *replay) obstacle(e Event, n int32, localID string, tasks contests) string {
	c := tasks[e.Task]
	switch {
	case !changesState(e):
		return ""
	case c.lost:
		return "it follows a local change that was not applied"
	case r.tx.checkTransition(n, e) != nil:
		status := r.tx.nodes[n].status()
		if owner := r.tx.progress(n).owner; owner != "" {
			return fmt.Sprintf("the task is %s (%s)", status, owner)
		}
		return "the task is " + string(status)
	case e.Type == EventClaim:
		if unmet := r.newlyUnmet(n, localID, tasks); len(unmet) > 0 {
			return "the task needs " + r.tx.describe(unmet, 20)
		}
	case c.holder != "" && e.Type != EventCancel && !e.Imported:
		return c.holder + " has taken the task since"
	case e.Type == EventReopen:
		if started := r.tx.startedDownstream(n); len(started) > 0 {
			return "work that builds on it has started: " + strings.Join(r.tx.ids(started), ", ")
		}
	}
	return ""
}

// newlyUnmet leaves out a need on which both ledgers agree: the claim was
// allowed here, so that one was added after it.
func (r *replay) newlyUnmet(n int32, localID string, tasks contests) []int32 {
	m, _ := r.local.find(localID)
	known := map[string]bool{}
	for _, need := range r.local.needs(m) {
		known[r.id(r.local.id(need))] = true
	}
	return slices.DeleteFunc(slices.Clone(r.tx.needs(n)), func(need int32) bool {
		id := r.tx.id(need)
		return r.tx.satisfies(need, n) || known[id] && !tasks[id].moved && !tasks[id].lost
	})
}

// leftInGit names the commit that stays on the target although its event no longer applies.
func leftInGit(e Event) string {
	switch {
	case e.Reverted != "":
		return fmt.Sprintf("; its revert %.8s is still on your branch, so take that back with `git revert -m 1 %.8[1]s`, or reopen the task", e.Reverted)
	case e.MergeCommit != "":
		return fmt.Sprintf("; its landing %.8s is still on your branch, so revert that with `git revert -m 1 %.8[1]s` unless you want it", e.MergeCommit)
	}
	return ""
}
