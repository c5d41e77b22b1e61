package runner

import (
	"fmt"

	"sdj/cmd/internal/sandbox"
)

// noteDenial keeps what the task's latest process ran into. A check's failure
// carries the advice itself; an agent may well exit 0, so that is said at once.
func (c caller) noteDenial(p process, exit int, seen *sandbox.Denial) {
	c.denials.Store(c.task, seen.Advice())
	if p.provider != "" && seen.Advice() != "" && (exit != 0 || seen.NamesPath()) {
		c.tell(Progress{Task: c.task, Phase: PhaseNotice, Member: c.member, Attempt: c.attempt, Text: seen.Advice()})
	}
}

// explainDenial adds advice to a failure's detail if the task's latest process met a denied write.
func (r *Runner) explainDenial(task, detail string) string {
	if advice, _ := r.denials.Load(task); advice != nil && advice != "" {
		return fmt.Sprint(detail, "\n", advice)
	}
	return detail
}
