package cli

import (
	"sdj/events"
	"sdj/gitcore"
	"sdj/worktree"
)

type completeCmd struct{ Move }

func (*completeCmd) Help() string {
	return `Done means merged: this is refused while the task's branch has commits that its target lacks (GIT-002).

Example:

	git sdj complete api`
}

func (c *completeCmd) Run(app *App) error {
	return recordWith(app, func(tx *events.Tx) (events.Event, error) {
		stored, err := tx.Append(c.event(events.EventComplete))
		if err != nil {
			return stored, err
		}
		task, err := tx.Entry(c.ID)
		if err != nil {
			return stored, err
		}
		return stored, requireMerged(app.repo, worktree.Branch(app.Project, task.ID), task)
	})
}

func requireMerged(repo *gitcore.Repo, branch string, task events.Entry) error {
	work, err := repo.Resolve(gitcore.BranchRef(branch))
	if err != nil || work == "" {
		return err
	}
	target, err := repo.Resolve(gitcore.BranchRef(task.Claim.Target))
	if err != nil {
		return err
	}
	if target != "" {
		if merged, err := repo.IsAncestor(work, target); err != nil || merged {
			return err
		}
	}
	return gitcore.Refuse("GIT-002", "cannot complete %s: branch %s has commits that %s lacks; "+
		"land them with `git sdj land %[1]s`, or delete the branch if they are not wanted", task.ID, branch, task.Claim.Target)
}
