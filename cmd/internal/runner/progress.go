package runner

import (
	"fmt"
	"maps"
	"slices"
	"time"

	"sdj/cmd/internal/hint"
	"sdj/events"
)

// Phase is what is happening to a task, or what has become of it.
type Phase string

// The phases. Those up to PhaseIntegrate are also the values of SDJ_PHASE.
const (
	PhaseSetup     Phase = "setup"
	PhaseEdit      Phase = "edit"
	PhaseVerify    Phase = "verify"
	PhaseReview    Phase = "review"
	PhaseReport    Phase = "report"
	PhaseCommit    Phase = "commit"
	PhaseIntegrate Phase = "integrate"

	PhaseStart       Phase = "start"
	PhaseRepair      Phase = "repair"
	PhaseWaiting     Phase = "waiting"
	PhaseQueued      Phase = "queued"
	PhaseDone        Phase = "done"
	PhaseBlocked     Phase = "blocked"
	PhaseReleased    Phase = "released"
	PhaseInterrupted Phase = "interrupted"
	PhaseError       Phase = "error"
	PhaseNotice      Phase = "notice"
)

// Progress is one thing that happened during a run. Its text has been masked,
// but may hold an agent's control characters.
type Progress struct {
	Time    time.Time `json:"ts"`
	Task    string    `json:"task,omitempty"`
	Phase   Phase     `json:"type"`
	Member  string    `json:"member,omitempty"`
	Attempt int       `json:"attempt,omitempty"`
	Text    string    `json:"msg,omitempty"`
	Until   time.Time `json:"until,omitzero"` // of a wait
}

func (r *Runner) tell(p Progress) {
	r.progressMu.Lock()
	defer r.progressMu.Unlock()
	if p.Task == targetCaller {
		p.Task, p.Attempt = "", 0
	}
	if p.Phase == PhaseNotice || p.Phase == PhaseError {
		p.Text = hint.Message(r.project, p.Text)
	}
	p.Time, p.Text = time.Now().UTC(), r.masker.Mask(p.Text)
	r.Progress(p)
}

func (r *Runner) notice(format string, args ...any) {
	r.tell(Progress{Phase: PhaseNotice, Text: fmt.Sprintf(format, args...)})
}

func (j *job) say(phase Phase, format string, args ...any) {
	j.tell(Progress{Task: j.task.ID, Phase: phase, Member: j.member.Nickname, Attempt: j.attempt, Text: fmt.Sprintf(format, args...)})
}

// Detail is a fact about a run that is not worth a line of its own.
type Detail struct {
	Task     string        `json:"task,omitempty"`
	Provider string        `json:"provider,omitempty"` // of the agent that is starting
	Spend    *events.Spend `json:"spend,omitempty"`    // of the agent that has ended
	Only     []string      `json:"only,omitempty"`     // the run's tasks, unless it takes all
}

func (r *Runner) detail(d Detail) {
	if r.Detail != nil {
		r.progressMu.Lock()
		defer r.progressMu.Unlock()
		r.Detail(d)
	}
}

func (s *schedule) tellScope() {
	s.detail(Detail{Only: slices.AppendSeq(slices.Clone(s.scope.named), maps.Keys(s.scope.allowed))})
}

func (j *job) tellCost(result events.Result) {
	var spend events.Spend
	spend.Add(result)
	j.detail(Detail{Task: j.task.ID, Spend: &spend})
}

// ID names the run in the ledger and in its summary.
func (r *Runner) ID() string { return r.id }
