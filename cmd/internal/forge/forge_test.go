package forge

import (
	"os/exec"
	"strings"
	"testing"

	"sdj/gitcore"
	"sdj/testrepo"
)

func TestMain(m *testing.M) { testrepo.Main(m) }

// GIT-002: gh asks Git these two questions, and takes the remote whose last gh-resolved has a value.
func TestOurRemoteIsTheChosenOne(t *testing.T) {
	r := testrepo.New(t)
	r.Git("remote", "add", "upstream", "https://example.com/up/r")
	r.Git("config", "remote.upstream.gh-resolved", "base")
	r.Git("remote", "add", "my.fork", "short:o/r")
	r.Git("config", "url.https://example.com/.insteadOf", "short:")
	repo, err := gitcore.Open(r.Dir)
	if err != nil {
		t.Fatal(err)
	}
	f, err := New(repo, "my.fork")
	if err != nil {
		t.Fatal(err)
	}
	for question, want := range map[string]string{
		"remote -v":                       "sdj-forge\thttps://example.com/o/r (fetch)\n",
		"config --get-regexp gh-resolved": "remote.sdj-forge.gh-resolved base\nremote.upstream.gh-resolved \n",
	} {
		git := exec.Command("git", strings.Fields(question)...)
		git.Dir, git.Env = f.dir, f.environ
		if got, err := git.Output(); !strings.Contains(string(got), want) {
			t.Errorf("git %s: got %q, %v", question, got, err)
		}
	}
}
