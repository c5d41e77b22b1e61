package live

import (
	"slices"
	"time"

	"sdj/cmd/internal/runner"
	"sdj/events"
)

// board is what the records so far add up to.
type board struct {
	runs  []*run
	since time.Time
	cost  cost
}

type run struct {
	Source
	only  map[string]bool // empty: all tasks
	tasks []*task         // under way, oldest first
	wait  *runner.Progress
}

type task struct {
	runner.Progress // the latest
	name            string
	since           time.Time
	cost            cost
	provider        string
	step            string
	read            int64 // the transcript's size when step was taken from it
}

// cost keeps an unknown amount apart from none.
type cost struct {
	usd            float64
	known, unknown bool
}

func (c *cost) add(spend events.Spend) {
	c.usd += spend.KnownUSD()
	c.known = c.known || spend.CostUSD != nil
	c.unknown = c.unknown || spend.Uncounted > 0
}

// apply returns the task that the event ended, if any.
func (b *board) apply(e Event) (ended *task) {
	i := slices.IndexFunc(b.runs, func(r *run) bool { return r.Source == e.Source })
	if i < 0 {
		i, b.runs = len(b.runs), append(b.runs, &run{Source: e.Source, only: map[string]bool{}})
	}
	switch r := b.runs[i]; {
	case e.End:
		b.runs = slices.Delete(b.runs, i, i+1)
	case e.Detail != nil:
		if r.note(*e.Detail); e.Detail.Spend != nil {
			b.cost.add(*e.Detail.Spend)
		}
	case e.Progress != nil:
		if b.since.IsZero() || e.Progress.Time.Before(b.since) {
			b.since = e.Progress.Time
		}
		return r.advance(*e.Progress)
	}
	return nil
}

func (r *run) find(id string) int {
	return slices.IndexFunc(r.tasks, func(t *task) bool { return t.Task == id })
}

func (r *run) note(d runner.Detail) {
	for _, id := range d.Only {
		r.only[id] = true
	}
	switch i := r.find(d.Task); {
	case i < 0:
	case d.Spend != nil:
		r.tasks[i].cost.add(*d.Spend)
	default:
		r.tasks[i].provider = d.Provider
	}
}

func (r *run) advance(p runner.Progress) (ended *task) {
	i := r.find(p.Task)
	switch {
	case p.Task == "" && p.Phase == runner.PhaseWaiting:
		r.wait = &p
	case p.Task == "" || p.Phase == runner.PhaseNotice:
	case i < 0 && p.Phase != runner.PhaseStart: // a check of the target itself, whose end is never told
	case !ends(p.Phase):
		if i < 0 {
			i, r.tasks = len(r.tasks), append(r.tasks, &task{since: p.Time})
		}
		t := r.tasks[i]
		t.Progress, t.provider, t.step, r.wait = p, "", "", nil
	default:
		ended = r.tasks[i]
		r.tasks = slices.Delete(r.tasks, i, i+1)
	}
	return ended
}

func ends(phase runner.Phase) bool {
	return slices.Contains([]runner.Phase{
		runner.PhaseDone, runner.PhaseBlocked, runner.PhaseReleased, runner.PhaseInterrupted, runner.PhaseError,
	}, phase)
}

// stays reports whether an event is still worth reading once the next has come.
func stays(phase runner.Phase) bool {
	return ends(phase) || phase == runner.PhaseNotice || phase == runner.PhaseRepair
}
