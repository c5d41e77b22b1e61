package runner

import (
	"cmp"
	"slices"

	"sdj/events"
)

// Summary is how a run ended.
type Summary struct {
	Run     string         `json:"run"`
	Done    []string       `json:"done"`
	Blocked []events.Entry `json:"blocked"`
	// Unfinished is the named tasks that are neither done, cancelled nor blocked.
	Unfinished []string    `json:"unfinished"`
	Todo       int         `json:"todo"`
	HeldUp     []string    `json:"held_up,omitempty"` // why tasks that were ready did not start
	Cost       events.Bill `json:"cost"`
}

func (s *schedule) summarise(state *events.State) error {
	s.noticePassedOver(state)
	s.summary.Blocked = s.scope.entries(state, events.Blocked)
	for _, entry := range s.scope.entries(state, events.Todo, events.Doing) {
		if entry.State == events.Todo {
			s.summary.Todo++
		}
		if slices.Contains(s.scope.named, entry.ID) {
			s.summary.Unfinished = append(s.summary.Unfinished, entry.ID)
		}
	}
	return nil
}

// noticePassedOver explains the tasks that the user may have expected this run to take.
func (s *schedule) noticePassedOver(state *events.State) {
	for _, id := range s.scope.named {
		if entry, _ := state.Entry(id); entry.State == events.Cancelled {
			s.notice("%s is cancelled", id)
		}
	}
	for _, entry := range s.scope.entries(state, events.Doing, events.Blocked) {
		if s.lease == nil && holder(entry.Claim.Run).leased() && !s.madeElsewhere(entry.Claim) && (entry.Block == nil || entry.Block.ResumeAt != nil) {
			s.notice("%s belongs to a shared backlog; `git sdj run --remote %s` continues it", entry.ID, cmp.Or(soleRemote(s.Repo, s.project), "REMOTE"))
		}
	}
}
