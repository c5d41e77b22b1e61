package gitcore_test

import (
	"errors"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"sdj/gitcore"
	"sdj/testrepo"
)

// GIT-004
func TestScrubEnvDropsWhatGitCallsLocal(t *testing.T) {
	environ := []string{"GIT_AUTHOR_NAME=x"}
	for name := range strings.FieldsSeq(testrepo.New(t).Git("rev-parse", "--local-env-vars")) {
		environ = append(environ, name+"=x")
	}
	if got := gitcore.ScrubEnv(environ); len(environ) == 1 || !slices.Equal(got, environ[:1]) {
		t.Errorf("ScrubEnv(%q) = %q", environ, got)
	}
}

// GIT-003
func TestALockIsRetriedAndNeverDeleted(t *testing.T) {
	r := testrepo.New(t)
	name := ".git/refs/heads/new.lock"
	if gitcore.Exists(r.Path(".git/reftable")) {
		name = ".git/reftable/tables.list.lock"
	}
	repo, lock := r.Open(), r.Path(name)
	update := gitcore.RefUpdate{Name: "refs/heads/new", New: gitcore.OID(r.Git("rev-parse", "HEAD"))}
	r.Write(name, "")
	if err := repo.UpdateRefs(update); !gitcore.IsLocked(err) || !gitcore.Exists(lock) {
		t.Fatalf("with a lock that stays: %v", err)
	}
	time.AfterFunc(300*time.Millisecond, func() { _ = os.Remove(lock) }) // longer than git itself waits
	if err := repo.UpdateRefs(update); err != nil {
		t.Fatalf("with a lock that goes: %v", err)
	}
	if err := repo.UpdateRefs(update); !errors.Is(err, gitcore.ErrRefMoved) {
		t.Fatalf("with a stale old value: %v", err)
	}
}

// GIT-003
func TestHoldIndexLeavesAnotherLockAlone(t *testing.T) {
	c := testrepo.New(t).Open().Here()
	release, err := c.HoldIndex()
	if err != nil {
		t.Fatal(err)
	}
	if _, err := c.HoldIndex(); !gitcore.IsLocked(err) || !gitcore.Exists(c.IndexLock()) {
		t.Errorf("a second hold: %v", err)
	}
	if release(); gitcore.Exists(c.IndexLock()) {
		t.Error("the lock outlives its release")
	}
}

// GIT-003: a fetch that another one has overtaken is repeated.
func TestAnOvertakenFetchIsRepeated(t *testing.T) {
	server, r := testrepo.New(t), testrepo.New(t)
	first := server.Git("rev-parse", "HEAD")
	server.Git("commit", "--allow-empty", "-m", "Second")
	r.Git("remote", "add", "origin", server.Dir)
	r.Git("fetch", "-q", "origin")
	server.Git("commit", "--allow-empty", "-m", "Third")
	// The server packs once the fetch has read our refs, which is when the other one strikes.
	strike := "git --git-dir=" + gitcore.ShellWord(r.Path(".git")) + " update-ref refs/remotes/origin/main " + first
	r.Write("pack.sh", strike+"\nexec \"$@\"\n")
	r.Git("config", "remote.origin.uploadpack", "git -c uploadpack.packObjectsHook="+gitcore.ShellWord("sh "+r.Path("pack.sh"))+" upload-pack")
	remote, err := r.Open().Remote("origin")
	if err := errors.Join(err, remote.Fetch(t.Context(), remote.Refspec("main"))); err != nil {
		t.Fatal(err)
	}
	if got, want := r.Git("rev-parse", "origin/main"), server.Git("rev-parse", "HEAD"); got != want {
		t.Errorf("fetched %s, want %s", got, want)
	}
}
