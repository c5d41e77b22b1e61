package runner

import (
	"errors"
	"fmt"

	"sdj/cmd/internal/agent"
	"sdj/events"
	"sdj/gitcore"
	"sdj/worktree"
)

// setback is a reason for which a task cannot go on as it is. Any other error
// is a fault of the machine, and leaves the task for the next run to continue.
type setback struct {
	reason events.BlockReason
	detail string
	// repairable means that the agent may be given the detail and another try.
	repairable bool
	phase      Phase
	checks     []events.Check
	limit      *agent.Limit // if the provider is at fault
}

func (s *setback) Error() string { return string(s.reason) + ": " + s.detail }

// external reports whether a run was cut short with nothing wrong with the work.
func (s *setback) external() bool { return s.limit != nil || s.reason == events.BlockBudget }

func stop(reason events.BlockReason, format string, args ...any) *setback {
	return &setback{reason: reason, detail: fmt.Sprintf(format, args...)}
}

func (s *setback) forRepair() *setback {
	s.repairable = true
	return s
}

// errPutBack releases a task that failed through no fault of its own.
var errPutBack = errors.New("put back")

// asSetback says what an error amounts to for a task, or returns nil.
func asSetback(err error) *setback {
	if s, ok := errors.AsType[*setback](err); ok {
		return s
	}
	if conflict, ok := errors.AsType[*worktree.ConflictError](err); ok {
		return stop(events.BlockConflict, "GIT-003: %v", conflict)
	}
	if dirty, ok := errors.AsType[*worktree.DirtyError](err); ok {
		return stop(events.BlockDirtyTarget, "GIT-002: %v", dirty)
	}
	if inPlace, ok := errors.AsType[*worktree.InPlaceError](err); ok && inPlace.Mixed != nil {
		return stop(events.BlockConflict, "%v", inPlace)
	} else if ok {
		return stop(events.BlockGitState, "%v", inPlace)
	}
	if settings, ok := errors.AsType[*worktree.SettingsError](err); ok {
		return stop(events.BlockGitState, "GIT-004: %v", settings)
	}
	if errors.Is(err, worktree.ErrNoTarget) {
		return stop(events.BlockGitState, "GIT-002: %v", err)
	}
	if submodule, ok := errors.AsType[*worktree.SubmoduleError](err); ok {
		return stop(events.BlockSetupFailed, "%v", submodule)
	}
	if sign, ok := errors.AsType[*gitcore.SignError](err); ok {
		return stop(events.BlockHookFailed, "%v", sign)
	}
	if refusal, ok := errors.AsType[*gitcore.Refusal](err); ok {
		return stop(events.BlockGitState, "%v", refusal)
	}
	return nil
}

// NextStep is the one command that moves a blocked task on.
func NextStep(id string, block events.Block) string {
	if p, found := proposalIn(&block); found && block.Reason == events.BlockAwaitingApproval {
		return "gh pr view --web " + p.url + "   # once it is merged, `git sdj run` goes on"
	}
	if isUnmarkedConflict(block) {
		return "git sdj land " + id + "   # once you have looked at those files"
	}
	switch block.Reason {
	case events.BlockProtectedPath:
		return "git sdj handoff " + id
	case events.BlockAwaitingApproval:
		return "git sdj approve " + id
	case events.BlockDirtyTarget, events.BlockSecret:
		return "git sdj land " + id
	default:
		return "git sdj resume " + id
	}
}
