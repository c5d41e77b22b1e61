package runner

import (
	"slices"

	"sdj/events"
	"sdj/gitcore"
)

// history is what the ledger knew about a task and its needs when the job began.
type history struct {
	results       []events.Result
	notes         []events.Event // what people wrote, and why it was reopened
	prerequisites []prerequisite
	moreNeeds     int
	claims        int            // this job's own included
	life          []events.Event // since it was last reopened
	undone        gitcore.OID    // the landing before that
}

// prerequisite is what a finished need reported.
type prerequisite struct {
	events.Entry
	summary, handoff string
}

// maxPrerequisites keeps the plan of a task with very many needs readable.
const maxPrerequisites = 50

func (j *job) readHistory(state *events.State) (err error) {
	h := &j.history
	if j.task.Milestone {
		return nil
	}
	if h.results, err = state.Results(j.task.ID); err != nil {
		return err
	}
	for _, result := range h.results {
		j.attempt = max(j.attempt, result.Attempt)
	}
	if h.notes, err = state.Events(j.task.ID); err != nil {
		return err
	}
	h.life = slices.Clone(currentLife(h.notes))
	for i, e := range h.notes {
		if e.Type == events.EventClaim {
			h.claims++
		} else if e.Type == events.EventComplete && i < len(h.notes)-len(h.life) {
			h.undone = gitcore.OID(e.MergeCommit)
		}
	}
	h.notes = slices.DeleteFunc(h.notes, func(e events.Event) bool {
		spoken := e.Type == events.EventNote || e.Type == events.EventReopen || e.Type == events.EventUnblock
		return !spoken || e.Msg == ""
	})
	return h.readPrerequisites(state, j.task.Needs)
}

// readPrerequisites looks through milestones, which report nothing themselves.
func (h *history) readPrerequisites(state *events.State, needs []string) error {
	queue, seen := slices.Clone(needs), map[string]bool{}
	for ; len(queue) > 0 && len(h.prerequisites) < maxPrerequisites; queue = queue[1:] {
		entry, err := state.Entry(queue[0])
		if err != nil {
			return err
		}
		if seen[entry.ID] {
			continue
		}
		seen[entry.ID] = true
		if entry.Milestone {
			queue = append(queue, entry.Needs...)
			continue
		}
		results, err := state.Results(entry.ID)
		if err != nil {
			return err
		}
		summary, handoff := events.Account(results)
		h.prerequisites = append(h.prerequisites, prerequisite{entry, summary, handoff})
	}
	h.moreNeeds = len(queue)
	return nil
}

func (h *history) has(result events.Result) bool {
	return slices.ContainsFunc(h.results, func(known events.Result) bool {
		return known.Run == result.Run && known.Phase == result.Phase && known.Started.Equal(result.Started)
	})
}

// currentLife is a task's events since it was last reopened.
func currentLife(past []events.Event) []events.Event {
	for i, e := range slices.Backward(past) {
		if e.Type == events.EventReopen {
			return past[i+1:]
		}
	}
	return past
}

func firstClaim(life []events.Event) events.Event {
	if i := slices.IndexFunc(life, func(e events.Event) bool { return e.Type == events.EventClaim }); i >= 0 {
		return life[i]
	}
	return events.Event{}
}
