package runner

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"sdj/cmd/internal/config"
	"sdj/events"
	"sdj/gitcore"
)

// evidence is a result, with the plan that led to it, on its way to the ledger.
type evidence struct {
	Result *events.Result `json:"result"`
	Plan   string         `json:"plan,omitempty"`
}

func timestamp() time.Time { return time.Now().UTC().Truncate(time.Millisecond) }

// newResult opens a result. It counts as interrupted until something says otherwise.
func (j *job) newResult(phase Phase, member config.Member, plan string) *events.Result {
	result := &events.Result{
		Task: j.task.ID, Attempt: j.attempt, Phase: string(phase), Member: cmp.Or(member.Nickname, j.By), Provider: member.Provider,
		Run: j.id, Started: timestamp(), Outcome: events.OutcomeInterrupted,
	}
	j.memo.Pending = append(j.memo.Pending, evidence{result, plan})
	return result
}

// latest is the result under way. Work that no agent has just made gets one of its own.
func (j *job) latest() *events.Result {
	if n := len(j.memo.Pending); n > 0 {
		return j.memo.Pending[n-1].Result
	}
	result := j.newResult(PhaseVerify, config.Member{}, "")
	result.Summary, result.Handoff = j.memo.Summary, j.memo.Handoff
	return result
}

// measure notes the size of the change.
func (j *job) measure(c change) (err error) {
	result := j.latest()
	result.Files, result.Stat = firstPaths(gitcore.Paths(c.Changes)), events.DiffStat{Files: len(c.Changes)}
	if len(c.Changes) > 0 {
		result.Stat.Insertions, result.Stat.Deletions, err = j.Repo.CountLines(j.tree.Base.Tree, c.Tree)
	}
	return err
}

// firstPaths keeps a result small however many files there are.
func firstPaths(paths []string) []string {
	const kept = 200
	if len(paths) > kept {
		return append(paths[:kept:kept], fmt.Sprintf("… and %d more", len(paths)-kept))
	}
	return paths
}

// noteFailure puts a setback into the evidence, and before the next agent.
func (j *job) noteFailure(failure *setback) error {
	if len(j.memo.Pending) == 0 && len(failure.checks) > 0 {
		j.newResult(failure.phase, j.member, "")
	}
	if len(j.memo.Pending) > 0 && (!failure.external() || j.latest().Outcome == events.OutcomeInterrupted) {
		result := j.latest()
		result.Outcome, result.Detail = events.Outcome(failure.reason), failure.detail
		result.Checks = append(result.Checks, failure.checks...)
		if failure.limit != nil {
			result.Signal = abridge(failure.limit.Signal)
		}
	}
	if failure.external() {
		if j.memo.Watched, j.memo.CutShort = "", failure.detail; j.memo.Edited {
			j.memo.StandsFor = j.brief()
		}
		return j.remember()
	}
	j.memo.Edited, j.memo.StandsFor, j.memo.Watched, j.memo.Feedback = false, "", "", failure.detail
	return j.remember()
}

// record writes the pending evidence and then the events, in one commit.
func (j *job) record(records ...events.Event) error {
	var withdrawn error
	err := j.Ledger.Update(j.By, func(tx *events.Tx) error {
		if err := j.attach(tx); err != nil {
			return err
		}
		if withdrawn = j.stillHeld(tx.State); withdrawn != nil {
			return nil //nolint:nilerr // the evidence is kept all the same
		}
		for _, e := range records {
			if _, err := tx.Append(j.event(e)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	j.memo.Pending = nil
	return errors.Join(withdrawn, j.remember())
}

func (j *job) attach(tx *events.Tx) (err error) {
	for _, pending := range j.memo.Pending {
		result := *pending.Result
		if j.history.has(result) { // written just before a crash
			continue
		}
		if result.Finished.IsZero() && result.Run == j.id {
			result.Finished = timestamp()
		}
		if pending.Plan != "" {
			if result.Plan, err = tx.AttachPlan(j.task.ID, pending.Plan); err != nil {
				return err
			}
		}
		if _, err := tx.AttachResult(result); err != nil {
			return err
		}
	}
	return nil
}

func (j *job) event(e events.Event) events.Event {
	e.Task, e.By = j.task.ID, j.member.Nickname
	return e
}

// complete finishes a task that the queue has not.
func (j *job) complete(merge gitcore.OID, why string) error {
	if err := j.record(events.Event{Type: events.EventComplete, MergeCommit: string(merge), Msg: why}); err != nil {
		return err
	}
	j.completed = true
	j.say(PhaseDone, "%s", firstLine(why))
	return nil
}
