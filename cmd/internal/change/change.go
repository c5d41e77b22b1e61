// Package change finds a task's work in Git, whether it is kept or has landed.
package change

import (
	"cmp"
	"strings"

	"sdj/cmd/internal/runner"
	"sdj/events"
	"sdj/gitcore"
)

// Diff is a task's change.
type Diff struct {
	Task  string   `json:"task"`
	Files []string `json:"files"`
	Patch string   `json:"patch"`
	// Found is false for a task with neither a branch nor a merge.
	Found bool `json:"-"`
}

// Reader reads the changes of one project's tasks.
type Reader struct {
	Repo    *gitcore.Repo
	Project string
	Target  string // for a branch that was made before any claim
	Mask    func(string) string
}

// Diff is what a task's merge brought to the target, or else what its worktree holds.
func (r Reader) Diff(task events.Entry) (Diff, error) {
	from, to, err := r.trees(task)
	if err != nil {
		return Diff{}, err
	}
	changes, err := r.Repo.DiffTrees(from, to)
	var patch strings.Builder
	if err == nil && len(changes) > 0 {
		err = r.Repo.Patch(&patch, from, to)
	}
	return Diff{Task: task.ID, Files: gitcore.Paths(changes), Patch: r.Mask(patch.String()), Found: to != ""}, err
}

func (r Reader) trees(task events.Entry) (from, to gitcore.OID, err error) {
	if task.MergeCommit != "" {
		return runner.LandedChange(r.Repo, task.MergeCommit)
	}
	manager := runner.WorktreesOf(r.Repo, r.Project, task.Claim)
	if kept, err := manager.Kept(task.ID); err != nil || !kept {
		return "", "", err
	}
	tip, err := manager.Target(cmp.Or(task.Claim.Target, r.Target)).Tip()
	if err != nil {
		return "", "", err
	}
	return manager.Inspect(task.ID, tip, gitcore.OID(task.Claim.Base))
}
