package events

import (
	"cmp"
	"time"
)

// Outcome is how an attempt ended: one of the values below, or the
// BlockReason that its failure amounts to.
type Outcome string

// The outcomes of an attempt that did not fail.
const (
	OutcomeVerified  Outcome = "verified"
	OutcomeUnchanged Outcome = "unchanged"
	OutcomeReviewed  Outcome = "reviewed"
	OutcomeReported  Outcome = "reported"
	// OutcomeInterrupted is an attempt that a signal, a crash or a change of the task's state cut short.
	OutcomeInterrupted Outcome = "interrupted"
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
	Signal  string  `json:"signal,omitempty"` // what the CLI said about a limit
	Detail  string  `json:"detail,omitempty"`

	Files      []string `json:"files,omitempty"`
	Stat       DiffStat `json:"stat,omitzero"`
	Checks     []Check  `json:"checks,omitempty"`
	LeftBehind []string `json:"left_behind,omitempty"` // ignored or regenerated files that go with the worktree
	Usage      Usage    `json:"usage,omitzero"`

	Exception  string `json:"exception,omitempty"`  // the entry that permitted a bypass flag (SEC-001)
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

// Account is what a task reported of its work: the newest summary and hand-off
// among the results that did not fail. A review of an edit speaks of the work,
// not for it.
func Account(results []Result) (summary, handoff string) {
	for _, r := range results {
		switch r.Outcome {
		case OutcomeVerified, OutcomeUnchanged, OutcomeReported:
			summary, handoff = cmp.Or(r.Summary, summary), cmp.Or(r.Handoff, handoff)
		case OutcomeReviewed:
			summary, handoff = cmp.Or(summary, r.Summary), cmp.Or(handoff, r.Handoff)
		}
	}
	return summary, handoff
}
