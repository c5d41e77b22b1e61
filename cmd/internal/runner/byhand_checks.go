package runner

import (
	"cmp"
	"errors"
	"fmt"

	"sdj/events"
	"sdj/gitcore"
	"sdj/worktree"
)

// CheckWithdrawable refuses to take a task from a runner that died between
// moving the target and writing the ledger. Call it inside the transaction.
func CheckWithdrawable(repo *gitcore.Repo, project string, entry events.Entry) error {
	if entry.State != events.Doing || entry.Claim.Run == "" || holder(entry.Claim.Run).leased() { // there, one push moves both
		return nil
	}
	ref := gitcore.BranchRef(entry.Claim.Target)
	if err := repo.AwaitRef(ref); err != nil {
		return err
	}
	tip, err := repo.ReadCommit(ref)
	if err != nil || tip.ID == "" {
		return err
	}
	merge, err := worktree.NewManager(repo, worktree.Options{Project: project}).Landed(entry.ID, gitcore.OID(entry.Claim.Base), tip)
	if err != nil || merge == "" {
		return err
	}
	return gitcore.Refuse("GIT-002", "%s has already landed on %s as %s; `git sdj run %[1]s` records that, and `git sdj undo %[1]s` then takes it back",
		entry.ID, entry.Claim.Target, merge.Short())
}

// CheckCompletable refuses while a task's branch or worktree holds work that its target lacks (GIT-002).
func CheckCompletable(repo *gitcore.Repo, project string, task events.Task, claim events.Claim) error {
	manager := WorktreesOf(repo, project, claim)
	held, err := manager.Unmerged(worktree.Standing{ID: task.ID, Target: claim.Target, Base: gitcore.OID(claim.Base)})
	if err != nil {
		return err
	}
	if held.Reason == "" {
		return checkPushedWork(repo, manager, task.ID, claim)
	}
	way := fmt.Sprintf("land that with `git sdj land %s`", task.ID)
	if task.Milestone || task.Mode == events.ModeReview {
		way = fmt.Sprintf("to land that, make it an ordinary task again with `git sdj edit %s --mode edit --no-milestone`", task.ID)
	}
	return gitcore.Refuse("GIT-002", "cannot complete %s: %s; %s, or discard it with `%s`", task.ID, held.Reason, way, held.Discard)
}

// checkPushedWork covers the work that another clone has shared or proposed.
func checkPushedWork(repo *gitcore.Repo, manager *worktree.Manager, id string, claim events.Claim) error {
	branch := worktree.Branch(manager.Project, id)
	remotes, err := events.SyncedRemotes(repo, manager.Project)
	for _, name := range remotes {
		remote := gitcore.Remote{Name: name}
		head, headErr := repo.ReadCommit(remote.Tracking(branch))
		tip, tipErr := repo.ReadCommit(remote.Tracking(claim.Target))
		if err := errors.Join(headErr, tipErr); err != nil {
			return err
		} else if head.ID == "" || tip.ID == "" {
			continue
		}
		if whole, err := manager.Includes(tip, "", head); err != nil || !whole {
			return cmp.Or(err, gitcore.Refuse("GIT-002", "cannot complete %s: %s on %s has work that %s lacks there; get it merged or delete that branch, then `git fetch --prune %[3]s`",
				id, branch, name, claim.Target))
		}
	}
	return err
}
