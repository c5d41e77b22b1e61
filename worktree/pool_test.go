package worktree

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"sdj/gitcore"
	"sdj/testrepo"
)

// GIT-001: a worktree whose move was cut short before its links were mended survives Git's pruning.
func TestAWorktreeSurvivesAnInterruptedMove(t *testing.T) {
	r := testrepo.New(t)
	repo := r.Open()
	m := NewManager(repo, Options{Project: "p"})
	spare, err := m.anySpare(gitcore.OID(r.Git("rev-parse", "HEAD")))
	obstacle := filepath.Join(spare.GitDir, "gitdir.new") // makes the mending fail
	if err := errors.Join(err, os.Mkdir(obstacle, 0o777)); err != nil {
		t.Fatal(err)
	}
	dir := Dir(repo, "p", "t")
	if _, err := relocate(spare, dir); err == nil {
		t.Fatal("the move was not cut short")
	}
	r.Git("worktree", "prune")
	if _, found, err := repo.FindWorktree(dir); !found {
		t.Errorf("the worktree is lost: %v", err)
	}
}
