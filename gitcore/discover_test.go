package gitcore_test

import (
	"os"
	"path/filepath"
	"testing"

	"sdj/gitcore"
	"sdj/testrepo"
)

func TestDiscoverAgreesWithGit(t *testing.T) {
	r := testrepo.New(t)
	linked := filepath.Join(t.TempDir(), "linked")
	r.Git("worktree", "add", "-b", "feature/x", linked)
	r.Git("remote", "add", "up", "../elsewhere")
	r.Git("symbolic-ref", "refs/remotes/up/HEAD", "refs/remotes/up/trunk")
	r.Git("config", "core.hooksPath", "overridden")
	r.Git("config", "include.path", "more")
	repo, err := gitcore.Open(linked)
	if err != nil {
		t.Fatal(err)
	}
	defer repo.Close()
	more := "\ufeff[alias]\r\n\tx = \"!f() { a; }; f\"\r\n\tbare\r\n[CORE]\r\n\tHooksPath = \"my #hooks\" ; why\r\n[core \"sub\"]\r\n\thooksPath = no\r\n"
	if err := os.WriteFile(filepath.Join(repo.CommonDir, "more"), []byte(more), 0o600); err != nil {
		t.Fatal(err)
	}
	main, _ := repo.MainRoot()
	hooks, _ := repo.HooksDir(repo.Root)

	at := gitcore.Discover(filepath.Join(repo.Root, "not/made/yet"))
	got := [...]string{at.Root, at.GitDir, at.CommonDir, at.MainRoot(), at.HooksDir(), at.Branch(), at.DefaultBranch()}
	want := [...]string{repo.Root, repo.GitDir, repo.CommonDir, main, hooks, "feature/x", "trunk"}
	if got != want || filepath.Base(hooks) != "my #hooks" {
		t.Errorf("got  %q\nwant %q", got, want)
	}
}
