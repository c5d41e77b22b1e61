package protect

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sdj/gitcore"
	"sdj/testrepo"
)

func startProcess(t *testing.T, watch *Watch, dir string) *Watch {
	t.Helper()
	own, err := watch.Worktree(dir, "")
	if err != nil {
		t.Fatal(err)
	}
	return own
}

// die frees the lock as the runner's death would.
func die(watch *Watch) { watch.kept.Close() }

func nextRun(repo *gitcore.Repo) error {
	_, err := NewWatch(repo, WatchOptions{})
	return err
}

func expectRefusal(t *testing.T, err error, want string) {
	t.Helper()
	if refusal, ok := errors.AsType[*gitcore.Refusal](err); !ok || refusal.Rule != "GIT-004" || !strings.Contains(refusal.Reason, want) {
		t.Fatalf("got %v, want a refusal with %q", err, want)
	}
}

// GIT-004: a baseline that was kept on disk finds what the live one would have.
func TestKeptBaselineEqualsTheLiveOne(t *testing.T) {
	for _, c := range tamperings() {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			repo, watch := watched(t, c.prepare)
			die(startProcess(t, watch, watch.repo.Root))
			repo.Shell(c.change)
			live, err := watch.Check()
			if err != nil || live == nil {
				t.Fatalf("got %v, %v", live, err)
			}
			expectRefusal(t, watch.checkAbandoned(), live.String())
			if err := watch.checkAbandoned(); err != nil {
				t.Errorf("told twice: %v", err)
			}
		})
	}
}

// GIT-004: only a comparison that was never made raises an alarm in the next run.
func TestNextRunRaisesNoFalseAlarm(t *testing.T) {
	const change = "git config alias.st status"
	for name, story := range map[string]func(*testing.T, *testrepo.Repo, *Watch){
		"the run ended": func(t *testing.T, repo *testrepo.Repo, own *Watch) { expectNoDifference(t, own); repo.Shell(change) },
		"the run lives": func(_ *testing.T, repo *testrepo.Repo, _ *Watch) { repo.Shell(change) },
		"routine work": func(_ *testing.T, repo *testrepo.Repo, own *Watch) {
			die(own)
			repo.Shell("git push -qu origin main; echo new > .githooks/pre-push; git commit -qam Hook")
		},
		"a power cut": func(_ *testing.T, repo *testrepo.Repo, own *Watch) {
			die(own)
			repo.Shell("for kept in .git/sdj/baselines/*; do : > $kept; done")
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			repo, watch := watched(t, `git config user.name "$(printf 'Ren\351')"; git config core.hooksPath .githooks
				mkdir .githooks; echo old > .githooks/pre-push; git add .githooks; git commit -qm Hooks`)
			own := startProcess(t, watch, watch.repo.Root)
			defer own.dropKept()
			story(t, repo, own)
			if err := nextRun(watch.repo); err != nil {
				t.Error(err)
			}
		})
	}
}

// GIT-004
func TestKeptBaselineOfAWorktree(t *testing.T) {
	repo, watch := watched(t, "git config extensions.worktreeConfig true; git worktree add -q ../linked")
	linked := filepath.Join(watch.repo.Root, "../linked")
	die(startProcess(t, watch, linked))
	repo.Shell("git -C ../linked config --worktree alias.x status")
	expectRefusal(t, nextRun(watch.repo), "alias.x was unset")

	die(startProcess(t, watch, linked))
	repo.Shell("git worktree remove ../linked")
	if err := nextRun(watch.repo); err != nil {
		t.Errorf("after the worktree's removal: %v", err)
	}
}

// SEC-001: an agent CLI's settings are compared, by their meaning, when it next starts.
func TestKeptBaselineOfOtherFiles(t *testing.T) {
	_, watch := watched(t, ":")
	settings := filepath.Join(t.TempDir(), "settings")
	start := func(content string) error {
		if err := os.WriteFile(settings, []byte(content), 0o600); err != nil {
			t.Fatal(err)
		}
		cli, err := watch.Files("its settings", []string{settings}, func(_ string, content []byte) string { return strings.ToLower(string(content)) })
		if err == nil {
			die(cli)
		}
		return err
	}
	if err := errors.Join(start("one"), start("ONE"), nextRun(watch.repo)); err != nil {
		t.Fatal(err)
	}
	expectRefusal(t, start("two"), "its settings changed")
}
