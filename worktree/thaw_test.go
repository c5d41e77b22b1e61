package worktree

import (
	"errors"
	"testing"
	"time"

	"sdj/gitcore"
	"sdj/testrepo"
)

// GIT-002: after a crash, what the checks wrote goes, and what a person has edited since stays.
func TestThawKeepsLaterEdits(t *testing.T) {
	for _, c := range []struct {
		name   string
		died   time.Duration // ago; one in the future has outlived every edit
		byUser bool
		files  string
	}{
		{"by the checks", -time.Hour, true, "README.md\nwork.txt"},
		{"by a person who lands it", time.Hour, true, "README.md\nlate.txt"},
		{"by a person, but for a deletion that cannot be dated", time.Hour, false, "README.md\nlate.txt\nwork.txt"},
	} {
		tree, task := frozenTask(t, c.died)
		tree.Shell("rm work.txt; touch late.txt")
		if _, err := task.Thaw(c.byUser); err != nil {
			t.Fatal(err)
		}
		if got := tree.Shell("ls"); got != c.files {
			t.Errorf("%s: the worktree holds %q", c.name, got)
		}
	}
}

// EXE-002: without the record of the agent's work, what a reviewer wrote does not pass for it.
func TestThawRefusesAfterAPrune(t *testing.T) {
	for _, meddled := range []bool{false, true} {
		r, task := frozenTask(t, 0)
		r.Git("prune")
		if meddled {
			r.Write("review.txt", "edit")
		}
		_, err := task.Thaw(false)
		if _, refused := errors.AsType[*gitcore.Refusal](err); refused != meddled {
			t.Errorf("meddled is %t, and refused %t", meddled, refused)
		}
	}
}

// frozenTask has work.txt as its work, and a runner that died some time ago.
func frozenTask(t *testing.T, ago time.Duration) (*testrepo.Repo, *Task) {
	r := testrepo.New(t)
	repo := r.Open()
	tip, err := repo.ReadCommit("HEAD")
	task, openErr := NewManager(repo, Options{Project: "p"}).Open("t", tip, "")
	if err := errors.Join(err, openErr); err != nil {
		t.Fatal(err)
	}
	r = r.At(task.Dir)
	r.Write("work.txt", "work")
	work, err := task.Capture()
	if err != nil {
		t.Fatal(err)
	}
	task.state.Frozen = frozen{work.files, time.Now().Add(-ago)}
	return r, task
}
