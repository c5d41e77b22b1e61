package runner

import (
	"slices"

	"sdj/events"
	"sdj/gitcore"
)

// checkNeeds keeps a task from being built without work that it needs: the
// ledger may have come here without the commits, or the target may have been reset.
func (j *job) checkNeeds() error {
	if j.entrance != claimed || len(j.task.Needs) == 0 {
		return nil
	}
	var needs []events.Entry
	err := j.Ledger.View(func(state *events.State) (err error) {
		needs, err = landedNeeds(state, j.task.Needs)
		return err
	})
	for _, need := range needs {
		if err == nil {
			err = j.checkNeed(need)
		}
	}
	return err
}

// landedNeeds looks through the needs that landed nothing themselves.
func landedNeeds(state *events.State, ids []string) (landed []events.Entry, err error) {
	for queue, seen := slices.Clone(ids), map[string]bool{}; len(queue) > 0; queue = queue[1:] {
		entry, err := state.Entry(queue[0])
		switch {
		case err != nil:
			return nil, err
		case seen[entry.ID] || entry.State != events.Done:
		case entry.MergeCommit != "":
			landed = append(landed, entry)
		default:
			queue = append(queue, entry.Needs...)
		}
		seen[entry.ID] = true
	}
	return landed, nil
}

// landing is a merge that a target was seen to have in this run.
type landing struct {
	target string
	merge  gitcore.OID
}

func (j *job) checkNeed(need events.Entry) error {
	merge := gitcore.OID(need.MergeCommit)
	if _, known := j.landings.Load(landing{j.target.Name, merge}); known {
		return nil
	}
	if has, err := j.targetHas(need); err != nil {
		return err
	} else if !has {
		return stop(events.BlockGitState, "GIT-002: it needs %s, whose landing %s is not on %s; pull, push or merge that first. `git sdj resume %s` goes on either way",
			need.ID, merge.Short(), j.target.Name, j.task.ID)
	}
	j.landings.Store(landing{j.target.Name, merge}, true)
	return nil
}

// targetHas fetches again if the ledger has come ahead of the target, as one fetch in the middle of a push can see them.
func (j *job) targetHas(need events.Entry) (bool, error) {
	merge := gitcore.OID(need.MergeCommit)
	tip, err := j.target.Tip()
	if err != nil {
		return false, err
	}
	if j.remote != nil {
		if there, err := j.Repo.Contains(tip.ID, merge); err != nil || there {
			return there, err
		}
		if err := j.fetch(); err != nil {
			return false, err
		}
		if tip, err = j.target.Tip(); err != nil {
			return false, err
		}
	}
	return j.worktrees.Has(need.ID, merge, gitcore.OID(need.Claim.Base), tip)
}
