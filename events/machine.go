package events

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"sdj/gitcore"
)

// transition is one row of the state machine (STA-001). The zero value fits
// every state and changes none.
type transition struct {
	from []Status
	to   Status
}

func transitionFor(e Event) (t transition, known bool) {
	switch e.Type {
	case EventClaim:
		return transition{[]Status{Todo}, Doing}, true
	case EventBlock:
		return transition{[]Status{Doing}, Blocked}, true
	case EventUnblock:
		return transition{[]Status{Blocked}, Doing}, true
	case EventComplete:
		if e.Imported {
			return transition{[]Status{Todo}, Done}, true
		}
		return transition{[]Status{Doing}, Done}, true
	case EventRelease:
		return transition{[]Status{Doing, Blocked}, Todo}, true
	case EventCancel:
		return transition{[]Status{Todo, Doing, Blocked}, Cancelled}, true
	case EventReopen:
		return transition{[]Status{Done}, Todo}, true
	case EventNote, EventLink, EventEstimate, EventVoid:
		return transition{}, true
	}
	return transition{}, false
}

// apply folds the next event in, or changes nothing and says why not.
func (t *table) apply(e Event) error {
	if e.Type == EventVoid {
		t.trail = append(t.trail, 0)
		return nil
	}
	n, err := t.lookup(e.Task)
	if err != nil {
		return err
	}
	if err := t.checkTransition(n, e); err != nil {
		return err
	}
	task := &t.nodes[n]
	t.trail = append(t.trail, task.lastEvent)
	task.lastEvent = uint32(len(t.trail))
	if e.Type == EventEstimate && task.lastEvent > task.afterEvent {
		task.estimate = e.Estimate.seconds()
	}
	if step, _ := transitionFor(e); step.to != "" {
		task.setStatus(step.to)
		task.progress = t.putString(t.progress(n).after(e).pack())
	}
	return nil
}

// after returns what is left of p once an event has changed the task's state.
func (p progress) after(e Event) progress {
	p.block = nil
	switch e.Type {
	case EventClaim:
		p = progress{owner: e.By, claim: Claim{Target: e.Target, Base: e.Base, Run: e.Run}}
	case EventBlock:
		p.block = e.Block
	case EventUnblock:
		// Lifting a colleague's block leaves the task with the colleague.
		if e.Run != "" || p.claim.Run != "" {
			p.owner = e.By
		}
		p.claim = Claim{Target: cmp.Or(p.claim.Target, e.Target), Base: cmp.Or(e.Base, p.claim.Base), Run: e.Run}
	case EventComplete:
		p.mergeCommit = e.MergeCommit
	default:
		p.owner, p.claim.Run, p.mergeCommit = "", "", ""
	}
	return p
}

func (t *table) checkTransition(n int32, e Event) error {
	step, _ := transitionFor(e)
	status := t.nodes[n].status()
	if step.from == nil || slices.Contains(step.from, status) {
		return nil
	}
	rule, standing := "STA-001", string(status)
	if e.Type == EventReopen {
		rule = "STA-002"
	}
	if owner := t.progress(n).owner; owner != "" && !status.Finished() {
		standing += " (held by " + owner + ")"
	}
	return gitcore.Refuse(rule, "cannot %s %s: it is %s, not %s; %s",
		e.Type, t.id(n), standing, joinOr(step.from), wayOn(status, t.id(n)))
}

func joinOr(statuses []Status) string {
	words := make([]string, len(statuses))
	for i, s := range statuses {
		words[i] = string(s)
	}
	return strings.Join(words, " or ")
}

func wayOn(status Status, id string) string {
	switch status {
	case Todo:
		return "start it with `git sdj claim " + id + "`"
	case Doing:
		return "finish it with `git sdj complete " + id + "`, or hand it back with `git sdj release " + id + "`"
	case Blocked:
		return "go on with `git sdj unblock " + id + "`, or hand it back with `git sdj release " + id + "`"
	case Done:
		return "to work on it again, use `git sdj reopen " + id + " --reason TEXT`"
	default:
		return "that is final, so add a new task with `git sdj add`"
	}
}

// checkGraph holds the rules that look at other tasks. They bind when an event
// is written and not when it is folded, since needs can be edited afterwards.
func (t *table) checkGraph(n int32, e Event) error {
	switch {
	case e.Type == EventClaim && !t.needsMet(n):
		unmet := slices.DeleteFunc(slices.Clone(t.needs(n)), func(need int32) bool { return t.satisfies(need, n) })
		return gitcore.Refuse("STA-001", "cannot claim %s: it needs %s; finish what it needs first, or change that with `git sdj edit %[1]s --needs`",
			t.id(n), t.describe(unmet, 20))
	case e.Type == EventReopen:
		if started := t.startedDownstream(n); len(started) > 0 {
			return gitcore.Refuse("STA-002", "cannot reopen %s while work that builds on it is started or done; first release or reopen, in this order: %s",
				t.id(n), t.describe(started, len(started)))
		}
	}
	return nil
}

// startedDownstream lists the tasks that stand in the way of reopening n, each
// before everything that it needs.
func (t *table) startedDownstream(n int32) []int32 {
	started := slices.DeleteFunc(t.dependants(n), func(d int32) bool {
		status := t.nodes[d].status()
		return status == Todo || status == Cancelled
	})
	slices.Reverse(started)
	return started
}

func (t *table) describe(nodes []int32, limit int) string {
	var parts []string
	for _, n := range nodes[:min(limit, len(nodes))] {
		parts = append(parts, fmt.Sprintf("%s (%s)", t.id(n), t.nodes[n].status()))
	}
	if len(nodes) > limit {
		parts = append(parts, fmt.Sprintf("and %d more", len(nodes)-limit))
	}
	return strings.Join(parts, ", ")
}

func changesState(e Event) bool {
	step, _ := transitionFor(e)
	return step.to != ""
}
