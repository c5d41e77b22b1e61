package config

import (
	"sdj/cmd/internal/textfile"
	"sdj/events"
)

func choose[T ~string](target *T, text []byte, choices ...T) (err error) {
	*target, err = textfile.OneOf(string(text), choices...)
	return err
}

// MemberType tells people from agents.
type MemberType string

// The member types.
const (
	Human MemberType = "human"
	Agent MemberType = "agent"
)

// UnmarshalText accepts the member types.
func (t *MemberType) UnmarshalText(text []byte) error { return choose(t, text, Human, Agent) }

// Mode is the kind of work that a member does.
type Mode string

// The modes.
const (
	Edit   = Mode(events.ModeEdit)
	Review = Mode(events.ModeReview)
)

// UnmarshalText accepts the modes.
func (m *Mode) UnmarshalText(text []byte) error { return choose(m, text, Edit, Review) }

// Proficiency is how able a member is.
type Proficiency string

// The proficiencies, in rising order.
const (
	Low    = Proficiency(events.Low)
	Normal = Proficiency(events.Normal)
	High   = Proficiency(events.High)
	Expert = Proficiency(events.Expert)
)

// UnmarshalText accepts the proficiencies.
func (p *Proficiency) UnmarshalText(text []byte) error {
	return choose(p, text, Low, Normal, High, Expert)
}

// AtLeast reports whether p is as high as other.
func (p Proficiency) AtLeast(other Proficiency) bool {
	return events.Proficiency(p).Rank() >= events.Proficiency(other).Rank()
}

// Landing is how finished work reaches the target.
type Landing string

// The ways to land.
const (
	LandMerge Landing = "merge"
	LandPR    Landing = "pr"
)

// UnmarshalText accepts the ways to land.
func (l *Landing) UnmarshalText(text []byte) error { return choose(l, text, LandMerge, LandPR) }

// SandboxMode says whether confinement is wanted or demanded.
type SandboxMode string

// The sandbox modes.
const (
	SandboxAuto    SandboxMode = "auto"
	SandboxRequire SandboxMode = "require"
	SandboxOff     SandboxMode = "off"
)

// UnmarshalText accepts the sandbox modes.
func (m *SandboxMode) UnmarshalText(text []byte) error {
	return choose(m, text, SandboxAuto, SandboxRequire, SandboxOff)
}

// LimitAction is a response to a provider's limit.
type LimitAction string

// The responses to a limit.
const (
	ActionRetry   LimitAction = "retry"
	ActionTryNext LimitAction = "try_next"
	ActionBlock   LimitAction = "block"
)

// UnmarshalText accepts the responses to a limit.
func (a *LimitAction) UnmarshalText(text []byte) error {
	return choose(a, text, ActionRetry, ActionTryNext, ActionBlock)
}

// LimitClass is a kind of provider failure (RET-001).
type LimitClass string

// The classes.
const (
	LimitRate       LimitClass = "rate_limit"
	LimitSession    LimitClass = "session_limit"
	LimitQuota      LimitClass = "quota"
	LimitOverloaded LimitClass = "overloaded"
	LimitTimeout    LimitClass = "timeout"
	LimitAuth       LimitClass = "auth"
)

// UnmarshalText accepts the classes.
func (c *LimitClass) UnmarshalText(text []byte) error {
	return choose(c, text, LimitRate, LimitSession, LimitQuota, LimitOverloaded, LimitTimeout, LimitAuth)
}
