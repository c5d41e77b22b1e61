package config

import (
	"maps"
	"strings"

	"sdj/cmd/internal/textfile"
)

// Provider defines a way to start an agent, or overrides keys of a built-in one.
type Provider struct {
	At                 textfile.Pos
	CommandTemplate    Command            `key:"command_template"`
	CommandParams      CommandParams      `key:"command_params"`
	MaxConcurrency     Positive           `key:"max_concurrency"` // 0: unlimited
	RateLimitDetection RateLimitDetection `key:"rate_limit_detection"`
}

// Params holds the values of a template's placeholders, by lower-case name.
type Params map[string]string

// CommandParams gives placeholders their values.
type CommandParams struct {
	ByMode        map[Mode]Params        `key:"by_mode"`
	ByProficiency map[Proficiency]Params `key:"by_proficiency"`
	ByNickname    map[string]Params      `key:"by_nickname"`
}

// For merges the values for one member: nickname beats proficiency beats mode (CFG-001).
func (p CommandParams) For(m Member, mode Mode) Params {
	merged := Params{}
	maps.Copy(merged, p.ByMode[mode])
	maps.Copy(merged, p.ByProficiency[m.Proficiency])
	maps.Copy(merged, p.ByNickname[strings.ToLower(m.Nickname)])
	return merged
}

// All has every name that is given a value for anyone.
func (p CommandParams) All() Params {
	all := Params{}
	copyAll(all, p.ByMode)
	copyAll(all, p.ByProficiency)
	copyAll(all, p.ByNickname)
	return all
}

func copyAll[K comparable](into Params, groups map[K]Params) {
	for _, params := range groups {
		maps.Copy(into, params)
	}
}

// RateLimitDetection lists the signals by which a provider announces a limit.
type RateLimitDetection struct {
	ExitCodes      []int    `key:"exit_codes"`
	StderrPatterns []string `key:"stderr_patterns"`
}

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

// Retry bounds the attempts after a limit and the waits between them.
type Retry struct {
	MaxAttempts        Count   `key:"max_attempts"`
	InitialWaitSeconds Seconds `key:"initial_wait_seconds"`
	BackoffMultiplier  Factor  `key:"backoff_multiplier"`
	MaxWaitSeconds     Seconds `key:"max_wait_seconds"`
}

func defaultRateLimitPolicy() RateLimitPolicy {
	retry := Retry{MaxAttempts: 3, InitialWaitSeconds: 60, BackoffMultiplier: 3, MaxWaitSeconds: 600}
	return RateLimitPolicy{
		CooldownSeconds: map[LimitClass]Count{"rate_limit": 900},
		OnNonCritical:   LimitResponse{Action: ActionBlock, Retry: retry, OnExhausted: ActionBlock},
		OnCritical:      LimitResponse{Action: ActionTryNext, Retry: retry, OnExhausted: ActionBlock},
	}
}
