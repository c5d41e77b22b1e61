package hooks

import (
	"time"

	"sdj/hooks/shell"
	"sdj/protect"
)

// Settings is one checkout's configuration of the guard. Paths are relative to its root.
type Settings struct {
	File        string // where they were read from
	SpecGate    SpecGate
	Obligations Obligations
	RulesFile   string
	Rules       []Rule
	OpenPR      bool
	// Problems has the faults of File and RulesFile, by their names. What is sound in them still counts.
	Problems map[string][]string
}

// SpecGate configures HOOK-003.
type SpecGate struct {
	Paths      []string
	EnvName    string
	EnvValue   string // empty: any value
	MarkerFile string // empty: in the worktree's Git directory
	Expires    time.Duration
}

// Obligations configures HOOK-004.
type Obligations struct {
	After, Exempt []string // kinds of sub-agent
	Records       []string
}

// Rule is a process rule with a deny entry (HOOK-006).
type Rule struct {
	ID, Description string
	Verdict         shell.Verdict
	Commands        [][]string // a program, and words among its arguments
	Paths           []string
}

// RunLimits is what an agent run may change (HOOK-002).
type RunLimits struct {
	Protected *protect.Paths
	Writable  []string // sandbox.writable
}
