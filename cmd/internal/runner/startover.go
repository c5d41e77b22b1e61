package runner

import (
	"context"
	"errors"
	"slices"

	"sdj/events"
	"sdj/gitcore"
	"sdj/worktree"
)

// A job that starts over ends without a word on the ledger. Its task is then
// taken up like one whose runner was killed, from where it had got to.

// maxRestarts bounds how often one task starts over in a run.
const maxRestarts = 5

var errRedefined = errors.New("its paths, review or approve were edited")

// stillDefined turns a task away if it is no longer held to what this job has checked.
func (j *job) stillDefined(state *events.State) error {
	task, err := state.Task(j.task.ID)
	if err != nil || task.Review == j.task.Review && task.Approve == j.task.Approve && slices.Equal(task.Paths, j.task.Paths) {
		return err
	}
	return errors.Join(errRedefined, &worktree.WithdrawnError{Task: task.ID, Why: errRedefined.Error()})
}

// mayLand is the last look at a task before its work leaves our hands (GIT-002).
func (j *job) mayLand(state *events.State) error {
	if err := j.stillHeld(state); err != nil {
		return err
	}
	return j.stillDefined(state)
}

// reasonToStartOver returns "" unless what stopped a job is unlikely to stop the next.
func (j *job) reasonToStartOver(ctx context.Context, cause error, since gitcore.GCWatch) string {
	_, withdrawn := errors.AsType[*worktree.WithdrawnError](cause)
	switch {
	case cause == nil || ctx.Err() != nil:
		return ""
	case errors.Is(cause, errRedefined):
		return errRedefined.Error()
	case j.restarts < maxRestarts && errors.Is(cause, worktree.ErrStranded):
		return cause.Error()
	case j.restarts < maxRestarts && !withdrawn && asSetback(cause) == nil && !errors.Is(cause, errPutBack) && j.Repo.CollectedSince(since):
		return "a git gc may have taken objects that were in use"
	}
	return ""
}
