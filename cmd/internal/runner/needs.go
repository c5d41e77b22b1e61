package runner

import (
	"errors"

	"sdj/events"
	"sdj/gitcore"
)

// awaitNeeds fetches again if the ledger has come ahead of the target, as one
// fetch in the middle of a push can see them.
func (j *job) awaitNeeds() error {
	for _, need := range j.history.prerequisites {
		if id, err := j.Repo.Resolve(need.MergeCommit); err != nil || need.MergeCommit != "" && id == "" {
			return errors.Join(err, j.fetch())
		}
	}
	return nil
}

// checkNeeds keeps a task from being built without work that it needs: the
// ledger may have come here without the commits, or the target may have been reset.
func (j *job) checkNeeds() error {
	if j.remote != nil {
		return j.awaitNeeds()
	}
	if j.entrance != claimed {
		return nil
	}
	tip, err := j.target.Tip()
	if err != nil {
		return err
	}
	for _, need := range j.history.prerequisites {
		if need.MergeCommit == "" {
			continue
		}
		merge := gitcore.OID(need.MergeCommit)
		if has, err := j.worktrees.Has(need.ID, merge, gitcore.OID(need.Claim.Base), tip); err != nil {
			return err
		} else if !has {
			return stop(events.BlockGitState, "GIT-002: it needs %s, whose landing %s is not on %s; pull or merge that first. `git sdj resume %s` goes on either way",
				need.ID, merge.Short(), j.target.Name, j.task.ID)
		}
	}
	return nil
}
