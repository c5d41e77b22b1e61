package runner

import (
	"fmt"
	"time"

	"sdj/cmd/internal/limit"
	"sdj/events"
	"sdj/gitcore"
)

const (
	// glanceEvery is how often an idle run looks at the clock and the ledger's tip.
	glanceEvery = 2 * time.Second
	// remindEvery is how often it says how long is left.
	remindEvery = 10 * time.Minute
)

// sleep waits for a reset time, or for somebody to write the ledger. It reads
// the wall clock afresh each time, so that it wakes with a laptop that slept.
func (s *schedule) sleep(until time.Time) {
	tip := s.ledgerTip()
	var reminded time.Time
	for now := limit.Now(); now.Before(until) && s.ledgerTip() == tip; now = limit.Now() {
		s.keepCurrent(time.Minute)
		if now.Sub(reminded) >= remindEvery {
			reminded = now
			s.tell(Progress{Phase: PhaseWaiting, Until: until, Text: fmt.Sprintf("for a limit to reset at %s, in %s (Ctrl-C is safe)",
				until.Local().Format("Mon 15:04:05"), until.Sub(now).Round(time.Second))})
		}
		select {
		case <-s.ctx.Done():
			return
		case <-time.After(min(until.Sub(now), glanceEvery)):
		}
	}
}

func (s *schedule) ledgerTip() gitcore.OID {
	tip, _ := s.Repo.Resolve(events.Ref(s.project)) // a failure wakes the run, which then reports it
	return tip
}
