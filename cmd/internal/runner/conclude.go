package runner

import (
	"context"
	"errors"
	"strings"
	"time"

	"sdj/cmd/internal/hint"
	"sdj/events"
	"sdj/worktree"
)

// conclude records why a task stopped. It returns what is left as a fault of the machine.
func (j *job) conclude(ctx context.Context, cause error) (err error) {
	if ctx.Err() != nil && asSetback(cause) == nil {
		cause = context.Cause(ctx)
	}
	_, withdrawn := errors.AsType[*worktree.WithdrawnError](cause)
	if failure := asSetback(cause); !withdrawn && (failure == nil || failure.reason != events.BlockGitState) {
		j.shareWork()
	}
	switch failure := asSetback(cause); {
	case errors.Is(cause, errPutBack):
		if err = j.record(events.Event{Type: events.EventRelease, Msg: cause.Error() + "; the work is kept"}); err == nil {
			j.say(PhaseReleased, "%v; the work is kept", cause)
		}
	case failure != nil:
		err = j.block(failure)
	case withdrawn:
		err = errors.Join(cause, j.record())
	case ctx.Err() != nil:
		j.say(PhaseInterrupted, "the work is kept, and the next run continues it")
		err = j.recordInterruption()
	default:
		_, _ = j.Ledger.Append(j.event(events.Event{Type: events.EventNote, Msg: "the run failed: " + abridge(cause.Error())})) // if the disk allows
		return cause
	}
	if gone, ok := errors.AsType[*worktree.WithdrawnError](err); ok {
		j.say(PhaseInterrupted, "%s; the work is kept", gone.Why)
		return nil
	}
	return err
}

// recordInterruption keeps the result of a finished agent open for the checks still to come.
func (j *job) recordInterruption() error {
	if j.memo.Edited {
		return j.remember()
	}
	return j.record()
}

// advise adds what we know about the likely cause of a setback.
func (j *job) advise(failure setback) *setback {
	switch failure.reason {
	case events.BlockAgentFailed, events.BlockAgentBlocked, events.BlockNoChanges:
		failure.detail = j.explainDenial(j.task.ID, failure.detail)
	case events.BlockVerifyFailed:
		failure.detail = strings.TrimSpace(failure.detail + "\n" + j.tree.InPlaceAdvice())
	}
	failure.detail = hint.Message(j.project, failure.detail)
	return &failure
}

func (j *job) block(failure *setback) error {
	failure = j.advise(*failure)
	if err := j.noteFailure(failure); err != nil {
		return err
	}
	block := &events.Block{Reason: failure.reason, Detail: failure.detail}
	if limit := failure.limit; limit != nil && !limit.ResumeAt.IsZero() {
		block.ResumeAt = new(limit.ResumeAt.Add(time.Second - 1).Truncate(time.Second).UTC())
	}
	if err := j.record(events.Event{Type: events.EventBlock, Block: block, Msg: firstLine(failure.detail)}); err != nil {
		return err
	}
	j.say(PhaseBlocked, "%v", failure)
	j.notifyBlocked(*block)
	return nil
}
