package runner

import (
	"context"
	"errors"
	"maps"
	"net/url"
	"os"
	"slices"
	"strconv"
	"time"

	"sdj/cmd/internal/config"
	"sdj/cmd/internal/limit"
	"sdj/gitcore"
)

// available returns the first of members that can start now. If none can, the
// round notes why, and when to look again.
func (p *round) available(members []config.Member) (config.Member, bool) {
	if p.budget.exhausted() {
		p.holdUp(p.overBudget().detail)
		return config.Member{}, false
	}
	var resting []config.Member
	for _, m := range members {
		if _, rests := p.restOf(m); rests {
			resting = append(resting, m)
		} else if p.hasRoom(m.Provider) {
			return m, true
		}
	}
	for _, m := range resting {
		r, _ := p.restOf(m)
		p.holdUp(limit.Describe(m, r))
		p.wakeBy(r.Until)
	}
	return config.Member{}, false
}

// restOf reads each provider's rest once in a round.
func (p *round) restOf(m config.Member) (limit.Rest, bool) {
	r, read := p.resting[limit.Account(m)]
	if !read {
		if current, resting := p.rests.Current(m); resting {
			r = &current
		}
		p.resting[limit.Account(m)] = r
	}
	if r == nil {
		return limit.Rest{}, false
	}
	return *r, true
}

// hasRoom keeps a task from being claimed only to wait for a seat.
func (p *round) hasRoom(provider string) bool {
	seats := int(p.Config.Providers[provider].MaxConcurrency)
	if seats == 0 {
		return true
	}
	for _, j := range slices.Concat(p.jobs, slices.Collect(maps.Values(p.schedule.jobs))) {
		if j.firstProvider == provider && !j.landing.Load() {
			seats--
		}
	}
	return seats > 0
}

func (p *round) holdUp(why string) {
	if !slices.Contains(p.heldUp, why) {
		p.heldUp = append(p.heldUp, why)
	}
}

func (p *round) wakeBy(at time.Time) {
	if !at.IsZero() && (p.wake.IsZero() || at.Before(p.wake)) {
		p.wake = at
	}
}

// awaitSeat holds a provider to its max_concurrency, across all runners of the
// repository. Closing the file gives the seat up; it is nil if there is no limit.
func (j *job) awaitSeat(ctx context.Context, provider string) (*os.File, error) {
	seats := int(j.Config.Providers[provider].MaxConcurrency)
	for seats > 0 {
		for seat := range seats {
			if lock, err := j.Repo.TryLock("seats", url.PathEscape(provider), strconv.Itoa(seat)); !errors.Is(err, gitcore.ErrBusy) {
				return lock, err
			}
		}
		if err := j.pause(ctx, limit.Now().Add(100*time.Millisecond)); err != nil {
			return nil, err
		}
	}
	return nil, nil
}
