package runner

import (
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
