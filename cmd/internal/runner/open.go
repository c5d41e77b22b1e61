package runner

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"maps"
	"slices"
	"strings"

	"sdj/events"
	"sdj/gitcore"
	"sdj/worktree"
)

// finishEarlierLanding completes a task whose branch reached the target before
// a crash, or by a human's merge.
func (j *job) finishEarlierLanding() (bool, error) {
	if j.entrance == claimed {
		return false, nil
	}
	if j.entrance == recovered && j.remote == nil {
		if err := j.Repo.AwaitRef(gitcore.BranchRef(j.target.Name)); err != nil {
			return false, err
		}
	}
	tip, err := j.target.Tip()
	if err != nil {
		return false, err
	}
	merge, err := j.worktrees.Landed(j.task.ID, gitcore.OID(j.claim.Base), tip)
	if err != nil || merge == "" {
		return false, err
	}
	if j.blocked != nil { // a person merged it, and may have gone on working
		standing := worktree.Standing{ID: j.task.ID, Target: j.target.Name, Base: gitcore.OID(j.claim.Base)}
		if more, err := j.worktrees.Unmerged(standing); err != nil || more.Reason != "" {
			return false, err
		}
	}
	if err := j.complete(merge, "found on "+j.target.Name); err != nil {
		return false, err
	}
	if j.tree, err = j.worktrees.Open(j.task.ID, tip, gitcore.OID(j.claim.Base)); err == nil {
		j.cleanUp()
	}
	return true, nil
}

// open finds or makes the task's worktree, and settles where to carry on.
func (j *job) open() error {
	tip, err := j.target.Tip()
	if err != nil {
		return err
	}
	if err := j.openCurrent(tip); err != nil {
		return err
	}
	if err := j.recall(); err != nil {
		return err
	}
	if err := j.absorbShared(); err != nil {
		return err
	}
	switch {
	case j.entrance == retried || j.entrance.withoutAgent():
		j.memo.Edited = true
		if err := j.remember(); err != nil {
			return err
		}
	case j.entrance.carriesOn() || j.tree.Fresh:
	default:
		return j.startNewRound()
	}
	if j.tree.Stranded {
		return j.catchUp(false)
	}
	return nil
}

// openCurrent sets aside work that is not this task's as it stands: from before
// another clone finished it, or of a task that had the same id.
func (j *job) openCurrent(tip gitcore.Commit) (err error) {
	if j.tree, err = j.worktrees.Open(j.task.ID, tip, gitcore.OID(j.claim.Base)); err != nil {
		return err
	}
	if err := j.tree.Load(memoNote, &j.memo); err != nil {
		return err
	}
	if j.memo.Claim == "" || slices.ContainsFunc(j.history.life, func(e events.Event) bool { return e.ID == j.memo.Claim }) {
		j.memo.Claim = cmp.Or(j.memo.Claim, firstClaim(j.history.life).ID)
		return nil
	}
	aside := j.task.ID + ".earlier-" + strings.ToLower(rand.Text()[:4])
	j.tree, j.memo = nil, memo{}
	if err := j.worktrees.Rename(j.task.ID, aside); err != nil {
		return err
	}
	j.say(PhaseNotice, "work that was left under this id before is kept in %s", worktree.Dir(j.Repo, j.project, aside))
	return j.openCurrent(tip)
}

// recall makes up for what a runner would have done had it not been killed.
func (j *job) recall() error {
	for _, pending := range j.memo.Pending {
		j.attempt = max(j.attempt, pending.Result.Attempt)
	}
	if err := j.mendFiles(); err != nil || j.memo.Watched == "" {
		return err
	}
	if j.entrance.carriesOn() && j.memo.Watched != j.tree.Head.ID {
		return stop(events.BlockGitState, "GIT-004: the worktree's HEAD moved from %s to %s while an agent ran; only the runner commits",
			j.memo.Watched.Short(), j.tree.Head.ID.Short())
	}
	j.memo.Watched = "" // from here on it is the runner that may move HEAD
	return j.remember()
}

// startNewRound gives kept work fresh repairs and the newest target.
func (j *job) startNewRound() error {
	if j.entrance == claimed && j.history.claims == 1 && j.tree.Head.ID != j.tree.Base.ID {
		j.say(PhaseNotice, "branch %s was there already; its commits count as this task's work", j.tree.Branch)
	}
	j.memo.Edited, j.memo.StandsFor, j.memo.Repairs = j.memo.StandsFor == j.brief(), "", 0
	if err := j.remember(); err != nil {
		return err
	}
	err := j.catchUp(j.entrance == resumed)
	if _, conflict := errors.AsType[*worktree.ConflictError](err); conflict {
		return nil // the agent carries on from the old base; the queue will name the conflict
	}
	return err
}

// mendFiles finishes or undoes what a crash cut short in the worktree.
func (j *job) mendFiles() error {
	if err := j.tree.FinishCatchUp(); err != nil {
		return err
	}
	if err := j.tree.FinishInPlace(); err != nil {
		return err
	}
	return j.thaw()
}

func (j *job) thaw() error {
	left, err := j.tree.Thaw(j.entrance.withoutAgent())
	j.noticeUndone(left)
	return err
}

func (j *job) catchUp(keepConflicts bool) error {
	tip, err := j.target.Tip()
	if err != nil {
		return err
	}
	return j.tree.CatchUp(tip, keepConflicts)
}

// prepare makes the worktree build, and notes the protected files as that leaves them.
func (j *job) prepare(ctx context.Context) error {
	if ready, err := j.tree.Prepared(); err != nil || ready && j.memo.ProtectedAt != "" {
		return err
	}
	if !j.tree.Fresh || j.memo.ProtectedAt != "" {
		// Setup must not run an agent's package.json. The guards will stop the task.
		change, err := j.capture()
		if err != nil || len(change.protected) > 0 {
			return err
		}
	}
	j.memo.Protected, j.memo.ProtectedAt = nil, "" // a crash must not count setup's files as the agent's
	if err := j.remember(); err != nil {
		return err
	}
	err := j.tree.Prepare(ctx, j.caller().steps(PhaseSetup, j.Config.Setup, nil))
	if err != nil {
		return err
	}
	return j.notePrepared()
}

// notePrepared takes the protected files as they are for the state against
// which the next agent is measured. The guards must have passed all that came before.
func (j *job) notePrepared() (err error) {
	scan, err := j.protected.Scan(j.tree.Dir)
	if err != nil || j.memo.ProtectedAt == j.tree.Head.Tree && maps.Equal(scan, j.memo.Protected) {
		return err
	}
	j.memo.Protected, j.memo.ProtectedAt = scan, j.tree.Head.Tree
	return j.remember()
}
