package runner

import (
	"context"
	"errors"
	"slices"

	"sdj/cmd/internal/config"
	"sdj/events"
	"sdj/gitcore"
	"sdj/worktree"
)

// shareWork pushes unfinished work to the task's branch, for anyone to resume.
// What the guards for secrets and protected paths refuse stays on this machine.
func (j *job) shareWork() {
	if j.lease == nil || j.tree == nil {
		return
	}
	if err := j.tryShareWork(); err != nil {
		j.say(PhaseNotice, "the work stays on this machine only: %s", firstLine(err.Error()))
	}
}

func (j *job) tryShareWork() error {
	before, err := j.Repo.ReadCommit(string(j.tree.Shared()))
	if err != nil || j.Config.Land == config.LandPR && before.ID != "" && !worktree.IsPortable(before) {
		return err // it may be a pull request's branch, which only verified work may reach
	}
	if err := j.thaw(); err != nil { // Git may have failed at it after a check
		return err
	}
	c, err := j.capture()
	if err != nil || before.Tree == c.Tree || before.ID == "" && len(c.Changes) == 0 {
		return err
	}
	if touched := append(c.protected, j.protected.Among(gitcore.Paths(c.Changes))...); len(touched) > 0 {
		return protectedSetback(slices.Compact(touched))
	}
	if err := findSecrets(j.Repo, j.masker, c.Changes); err != nil {
		return err
	}
	commit, err := j.tree.Portable(context.WithoutCancel(j.ctx), c.Work)
	if err == nil {
		_, err = j.pushBranch(commit)
	}
	return err
}

// pushBranch puts a commit on the task's branch on the remote, and returns what
// it pushed. If the branch has commits that the worktree has absorbed, a merge
// that changes nothing goes on top, so that no force is needed.
func (j *job) pushBranch(id gitcore.OID) (gitcore.OID, error) {
	ctx := context.WithoutCancel(j.ctx)
	if before := j.tree.Shared(); before != "" {
		contained, err := j.Repo.IsAncestor(before, id)
		commit, readErr := j.Repo.ReadCommit(string(id))
		if err = errors.Join(err, readErr); err == nil && !contained {
			commit, err = j.Repo.WriteCommit(ctx, gitcore.NewCommit{Tree: commit.Tree, Parents: []gitcore.OID{id, before}, Message: commit.Message})
		}
		if err != nil {
			return "", err
		}
		id = commit.ID
	}
	if err := j.remote.PushLFS(ctx, id); err != nil {
		return "", err
	}
	err := j.online(func(ctx context.Context) error {
		return j.remote.Push(ctx, gitcore.Ref{Name: gitcore.BranchRef(j.tree.Branch), ID: id})
	})
	if err != nil {
		return "", err
	}
	return id, j.tree.SetShared(id)
}

// absorbShared brings in what another machine, or a person, has pushed to the task's branch.
func (j *job) absorbShared() error {
	theirs, err := j.worktrees.SharedTip(j.task.ID)
	if err != nil || theirs == "" || theirs == j.tree.Shared() {
		return err
	}
	if j.entrance == claimed && j.history.claims == 1 {
		return stop(events.BlockGitState, "GIT-001: %s has a branch %s already, perhaps of another clone's task with this id; `git sdj sync` sorts that out, "+
			"and `git sdj resume %s` builds on the branch", j.remote.Name, j.tree.Branch, j.task.ID)
	}
	if stale, err := j.takenBack(theirs); err != nil {
		return err
	} else if !stale {
		if err := j.catchUp(true); err != nil {
			return err
		}
		if err := j.tree.Absorb(theirs, gitcore.OID(firstClaim(j.history.life).Base)); err != nil {
			return err
		}
	}
	return j.tree.SetShared(theirs)
}

// takenBack reports whether the remote's branch is left from before the task was reopened.
func (j *job) takenBack(theirs gitcore.OID) (bool, error) {
	if !slices.ContainsFunc(j.history.notes, func(e events.Event) bool { return e.Type == events.EventReopen }) {
		return false, nil
	}
	base := gitcore.OID(firstClaim(j.history.life).Base)
	landed, landedErr := j.Repo.Contains(base, j.history.undone)
	newer, err := j.Repo.Contains(theirs, j.history.undone)
	return !newer && (landed || j.entrance == claimed), errors.Join(landedErr, err)
}

// dropShared deletes the branch on the remote once its work has landed, unless somebody has added to it.
func (j *job) dropShared() {
	if tip, _ := j.worktrees.SharedTip(j.task.ID); j.lease != nil && tip != "" && tip == j.tree.Shared() {
		_ = j.remote.Push(j.ctx, gitcore.Ref{Name: gitcore.BranchRef(j.tree.Branch)}) // a leftover branch harms nobody
	}
}

// FetchSharedTargets fetches what the shared work of blocked tasks builds on,
// so that `diff` shows that work alone. After a failure it merely shows more.
func FetchSharedTargets(ctx context.Context, ledger *events.Ledger, remote gitcore.Remote) {
	var refspecs []string
	_ = ledger.View(func(state *events.State) error {
		for _, entry := range state.Entries(events.Blocked) {
			if refspec := remote.Refspec(entry.Claim.Target); holder(entry.Claim.Run).leased() && !slices.Contains(refspecs, refspec) {
				refspecs = append(refspecs, refspec)
			}
		}
		return nil
	})
	if refspecs != nil {
		_ = remote.Fetch(ctx, refspecs...)
	}
}
