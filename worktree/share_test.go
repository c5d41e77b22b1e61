package worktree_test

import (
	"errors"
	"testing"

	"sdj/gitcore"
	"sdj/testrepo"
	"sdj/worktree"
)

// GIT-001: a worktree stays usable after a gc has pruned the commit that it last shared.
func TestAPrunedSharedCommitIsForgotten(t *testing.T) {
	r := testrepo.New(t)
	repo := r.Open()
	manager := worktree.NewManager(repo, worktree.Options{Project: "p"})
	open := func() (*worktree.Task, gitcore.Commit) {
		tip, err := repo.ReadCommit("HEAD")
		task, openErr := manager.Open("t", tip, "")
		if err := errors.Join(err, openErr); err != nil {
			t.Fatal(err)
		}
		return task, tip
	}
	task, _ := open()
	err := task.SetShared(gitcore.OID(r.Git("commit-tree", "-m", "Shared", "HEAD^{tree}")))
	r.Write("new.txt", "new")
	r.Commit("More")
	r.Git("prune")

	task, tip := open()
	if err := errors.Join(err, task.CatchUp(tip, false)); err != nil || r.At(task.Dir).Read("new.txt") != "new" {
		t.Errorf("the catch-up failed: %v", err)
	}
}
