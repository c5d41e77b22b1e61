package limit

import (
	"time"

	"sdj/cmd/internal/agent"
	"sdj/cmd/internal/config"
)

const (
	// maxStrikes is how many limits in a row a provider may give before it is left to a human.
	maxStrikes = 8
	// firstGrace is the first wait for a limit that has outlasted its reset time.
	firstGrace = 5 * time.Second
)

// needsHuman is the classes that no wait cures.
func needsHuman(class config.LimitClass) bool {
	return class == config.LimitQuota || class == config.LimitAuth
}

// transient is the classes that tend to pass within minutes.
func transient(class config.LimitClass) bool {
	return !needsHuman(class) && class != config.LimitSession
}

// strike is last with a new limit added, which a run that began at began has met.
func strike(last Rest, met agent.Limit, began, now time.Time) Rest {
	next := Rest{Class: met.Class, Signal: met.Signal, Since: now, Announced: met.ResumeAt, Strikes: last.Strikes}
	stale := now.Sub(last.Since) > time.Hour && now.Sub(last.Until) > time.Hour
	switch {
	case stale:
		next.Strikes = 1
	case !began.Before(last.Since): // runs that were under way together count as one
		next.Strikes++
	}
	// "Resets at 7:44", said at 7:45, reads as tomorrow.
	if !stale && !last.Announced.IsZero() && now.After(last.Announced) && met.ResumeAt.Sub(last.Announced.AddDate(0, 0, 1)).Abs() <= time.Hour {
		next.Announced = last.Announced
	}
	return next
}

// ResumeTime is when a task may resume by itself, or zero if no source says so (RET-003).
func ResumeTime(r Rest, policy config.LimitPolicy) time.Time {
	at := r.Announced
	if cooldown := policy.Cooldown[r.Class]; at.IsZero() && cooldown > 0 {
		at = r.Since.Add(time.Duration(cooldown) * time.Second)
	}
	if at.IsZero() || needsHuman(r.Class) || r.Strikes > maxStrikes {
		return time.Time{}
	}
	if r.Strikes == 1 && at.After(r.Since) {
		return at
	}
	policy.InitialWait = max(min(policy.InitialWait, firstGrace), 100*time.Millisecond)
	policy.MaxWait = max(policy.MaxWait, policy.InitialWait)
	return later(at, r.Since.Add(policy.Backoff(max(r.Strikes-1, 1))))
}

// restTime is how long other tasks keep off the provider. A passing trouble
// without a time must not end the night's work, nor be probed for ever.
func restTime(r Rest, policy config.LimitPolicy) time.Time {
	at := ResumeTime(r, policy)
	if at.IsZero() && transient(r.Class) && r.Strikes <= min(policy.MaxAttempts, maxStrikes) {
		return r.Since.Add(policy.Backoff(r.Strikes))
	}
	return at
}

func later(a, b time.Time) time.Time {
	if a.After(b) {
		return a
	}
	return b
}

// RetryTime says when to try the same provider again after so many tries, and
// whether to. A fallback with nobody to fall back on retries too, unless it knows when to come back.
func (r Rest) RetryTime(policy config.LimitPolicy, tries int) (time.Time, bool) {
	at := later(r.Announced, r.Since.Add(policy.Backoff(tries)))
	wanted := policy.Action == config.ActionRetry || policy.Action == config.ActionTryNext && transient(r.Class) && r.Announced.IsZero()
	return at, wanted && !needsHuman(r.Class) && tries < policy.MaxAttempts && at.Sub(r.Since) <= policy.MaxWait
}
