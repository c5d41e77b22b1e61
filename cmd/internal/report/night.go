package report

import (
	"slices"
	"time"

	"sdj/events"
)

// Run is one runner's stretch of the ledger.
type Run struct {
	ID       string    `json:"id"`
	Started  time.Time `json:"started"`
	Finished time.Time `json:"finished"` // its latest record

	first, last int // places in the log, which unlike clocks agree between machines
	claimed     bool
}

// runsIn lists the runs of a log in the order in which they started.
func runsIn(log []events.Event) []*Run {
	var runs []*Run
	byID, holders := map[string]*Run{}, map[string]events.Event{}
	for i, e := range log {
		switch e.Type {
		case events.EventClaim, events.EventUnblock:
			holders[e.Task] = e
			if e.Run == "" {
				continue
			}
			if byID[e.Run] == nil {
				byID[e.Run] = &Run{ID: e.Run, Started: e.Time, first: i}
				runs = append(runs, byID[e.Run])
			}
			run := byID[e.Run]
			run.last, run.Finished = i, e.Time
			run.claimed = run.claimed || e.Type == events.EventClaim
		case events.EventBlock, events.EventComplete:
			// What somebody else does to a task that a dead run left does not prolong that run.
			if held := holders[e.Task]; held.Run != "" && held.By == e.By {
				byID[held.Run].last, byID[held.Run].Finished = i, e.Time
			}
			delete(holders, e.Task)
		case events.EventRelease, events.EventCancel:
			delete(holders, e.Task)
		}
	}
	return runs
}

// lastNight is the place in the log at which the last group of overlapping
// runs began. A run that claimed nothing, such as a resume or an approve, only
// finishes earlier work, and must not hide the night before it.
func lastNight(runs []*Run) (first int) {
	reach, start := -1, 0
	starts := make([]int, len(runs))
	for i, run := range runs {
		if run.first > reach {
			start = run.first
		}
		starts[i], reach = start, max(reach, run.last)
	}
	for i, run := range slices.Backward(runs) {
		if i == 0 || run.claimed {
			return starts[i]
		}
	}
	return 0
}
