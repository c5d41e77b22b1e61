package config

import (
	"cmp"
	"maps"
	"math"
	"time"
)

// RateLimitPolicy says what follows a provider's limit (RET-002).
type RateLimitPolicy struct {
	CooldownSeconds map[LimitClass]Count `key:"cooldown_seconds"`
	OnNonCritical   LimitResponse        `key:"on_non_critical"`
	OnCritical      LimitResponse        `key:"on_critical"`
}

// LimitResponse is the policy for tasks on, or off, the critical path.
type LimitResponse struct {
	Action      LimitAction `key:"action"`
	Retry       Retry       `key:"retry"`
	OnExhausted LimitAction `key:"on_exhausted"`
}

// Retry bounds the attempts after a limit and the waits between them. A nil field is not set.
type Retry struct {
	MaxAttempts        *Count   `key:"max_attempts"`
	InitialWaitSeconds *Seconds `key:"initial_wait_seconds"`
	BackoffMultiplier  *Factor  `key:"backoff_multiplier"`
	MaxWaitSeconds     *Seconds `key:"max_wait_seconds"`
}

// LimitPolicy is the policy for one provider and one task, with every value settled.
type LimitPolicy struct {
	Action, OnExhausted  LimitAction
	MaxAttempts          int
	InitialWait, MaxWait time.Duration
	Multiplier           float64
	Cooldown             map[LimitClass]Count // in seconds
}

// LimitPolicy lays the provider's own keys over the general ones, and those over the defaults.
func (d *Defaults) LimitPolicy(provider string, critical bool) LimitPolicy {
	p := LimitPolicy{
		Action: ActionBlock, OnExhausted: ActionBlock, MaxAttempts: 3, InitialWait: time.Minute, MaxWait: 10 * time.Minute,
		Multiplier: 3, Cooldown: map[LimitClass]Count{LimitRate: 900},
	}
	if critical {
		p.Action = ActionTryNext
	}
	for _, layer := range []RateLimitPolicy{d.RateLimitPolicy, d.Providers[provider].RateLimitPolicy} {
		maps.Copy(p.Cooldown, layer.CooldownSeconds)
		if critical {
			p.overlay(layer.OnCritical)
		} else {
			p.overlay(layer.OnNonCritical)
		}
	}
	return p
}

func (p *LimitPolicy) overlay(r LimitResponse) {
	p.Action, p.OnExhausted = cmp.Or(r.Action, p.Action), cmp.Or(r.OnExhausted, p.OnExhausted)
	if n := r.Retry.MaxAttempts; n != nil {
		p.MaxAttempts = int(*n)
	}
	if s := r.Retry.InitialWaitSeconds; s != nil {
		p.InitialWait = s.duration()
	}
	if s := r.Retry.MaxWaitSeconds; s != nil {
		p.MaxWait = s.duration()
	}
	if f := r.Retry.BackoffMultiplier; f != nil {
		p.Multiplier = float64(*f)
	}
}

func (s Seconds) duration() time.Duration {
	const year = 365 * 24 * 3600 // far from overflowing
	return time.Duration(min(float64(s), year) * float64(time.Second))
}

// Backoff is the wait after the nth failure in a row, from 1.
func (p LimitPolicy) Backoff(n int) time.Duration {
	return time.Duration(min(float64(p.InitialWait)*math.Pow(p.Multiplier, float64(min(n, 64)-1)), float64(p.MaxWait)))
}
