package live

import (
	"slices"
	"time"

	"sdj/events"
)

// backlog is what the ledger says of the tasks that the runs may take.
type backlog struct {
	total, done, blocked, todo int // cancelled tasks are in none

	ready   []string          // in start order
	titles  map[string]string // of the tasks under way, by name
	limited []time.Time       // when blocked tasks resume by themselves
}

// add counts one project's tasks. name is what a task is called on screen.
func (b *backlog) add(state *events.State, runs []*run, name func(id string) string) {
	taken := func(id string) bool {
		return slices.ContainsFunc(runs, func(r *run) bool { return len(r.only) == 0 || r.only[id] })
	}
	for _, e := range state.Entries(events.Todo, events.Doing, events.Blocked, events.Done) {
		if taken(e.ID) {
			b.count(e)
		}
		if e.State == events.Doing {
			b.titles[name(e.ID)] = e.Title
		}
	}
	for _, e := range state.Ready(0) {
		if taken(e.ID) && !e.Human {
			b.ready = append(b.ready, name(e.ID))
		}
	}
}

func (b *backlog) count(e events.Entry) {
	b.total++
	switch {
	case e.State == events.Done:
		b.done++
	case e.State == events.Todo:
		b.todo++
	case e.State == events.Blocked && e.Block.ResumeAt != nil:
		b.limited = append(b.limited, *e.Block.ResumeAt)
	case e.State == events.Blocked:
		b.blocked++
	}
}
