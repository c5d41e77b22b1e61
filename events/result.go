package events

import "time"

// Outcome is how an attempt ended: one of the two values below, or the
// BlockReason that its failure amounts to.
type Outcome string

// The outcomes of an attempt that succeeded.
const (
	OutcomeVerified  Outcome = "verified"
	OutcomeUnchanged Outcome = "unchanged"
)

// Result is the record of one attempt at a task.
type Result struct {
	Task     string    `json:"task"`
	Attempt  int       `json:"attempt"`
	Phase    string    `json:"phase"`
	Member   string    `json:"member"`
	Provider string    `json:"provider,omitempty"`
	Run      string    `json:"run,omitempty"`
	Started  time.Time `json:"started,omitzero"`
	Finished time.Time `json:"finished,omitzero"`

	Outcome Outcome `json:"outcome"`
	Summary string  `json:"summary,omitempty"`
	Handoff string  `json:"handoff,omitempty"`
	Verdict string  `json:"verdict,omitempty"`
	Detail  string  `json:"detail,omitempty"`

	Files      []string `json:"files,omitempty"`
	Stat       DiffStat `json:"stat,omitzero"`
	Checks     []Check  `json:"checks,omitempty"`
	LeftBehind []string `json:"left_behind,omitempty"` // ignored or regenerated files that go with the worktree
	Usage      Usage    `json:"usage,omitzero"`

	Plan       string `json:"plan,omitempty"`       // path on the ledger, from Tx.AttachPlan
	Transcript string `json:"transcript,omitempty"` // name of the local transcript
}

// DiffStat is the size of a change.
type DiffStat struct {
	Files      int `json:"files"`
	Insertions int `json:"insertions"`
	Deletions  int `json:"deletions"`
}

// Check is one run of a setup, verify or hook command.
type Check struct {
	Command    string `json:"command"`
	Exit       int    `json:"exit"`
	DurationMS int64  `json:"duration_ms"`
	Output     string `json:"output,omitempty"` // the end of what it printed
}

// Usage is what an agent run consumed.
type Usage struct {
	InputTokens  int64    `json:"input_tokens"`
	OutputTokens int64    `json:"output_tokens"`
	CachedTokens int64    `json:"cached_tokens"`
	CostUSD      *float64 `json:"cost_usd"` // nil when the provider does not say
}
