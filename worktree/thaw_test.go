package worktree

import (
	"errors"
	"testing"
	"time"

	"sdj/testrepo"
)

// GIT-002: after a crash, what the checks wrote goes, and what a person has edited since stays.
func TestThawKeepsLaterEdits(t *testing.T) {
	for _, c := range []struct {
		name  string
		died  time.Duration // ago
		files string
	}{{"by the checks", 0, "README.md\nwork.txt"}, {"by a person", time.Hour, "README.md\nlate.txt"}} {
		r := testrepo.New(t)
		repo := r.Open()
		tip, err := repo.ReadCommit("HEAD")
		task, openErr := NewManager(repo, Options{Project: "p"}).Open("t", tip)
		if err := errors.Join(err, openErr); err != nil {
			t.Fatal(err)
		}
		tree := r.At(task.Dir)
		tree.Write("work.txt", "work")
		work, err := task.Capture()
		tree.Shell("rm work.txt; touch late.txt")
		task.state.Frozen = frozen{work.files, time.Now().Add(-c.died)}
		if err := errors.Join(err, task.Thaw()); err != nil {
			t.Fatal(err)
		}
		if got := tree.Shell("ls"); got != c.files {
			t.Errorf("%s: the worktree holds %q", c.name, got)
		}
	}
}
