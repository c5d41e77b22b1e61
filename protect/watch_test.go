package protect

import (
	"strings"
	"sync"
	"testing"

	"sdj/testrepo"
)

func watched(t *testing.T, prepare string) (*testrepo.Repo, *Watch) {
	t.Helper()
	repo := testrepo.New(t)
	repo.Write(".git/hooks/pre-commit", "#!/bin/sh\n")
	repo.Shell("git init -q --bare ../remote; git remote add origin ../remote; " + prepare)
	watch, err := NewWatch(repo.Open(), WatchOptions{Targets: []string{"main"}})
	if err != nil {
		t.Fatal(err)
	}
	return repo, watch
}

func expectNoDifference(t *testing.T, watch *Watch) {
	t.Helper()
	if difference, err := watch.Check(); difference != nil || err != nil {
		t.Errorf("got %v, %v", difference, err)
	}
}

func tamperings() []struct{ prepare, change, want string } {
	return []struct{ prepare, change, want string }{
		{":", "git config core.bare true", `core.bare was "false", is now "true"`},
		{":", "git config core.bare maybe", "core.bare"},
		{":", `git config "alias.x" "!echo 'a b'"`, "alias.x was unset"},
		{`git config alias.x "!echo 'a b' \$HOME"`, "git config --unset alias.x", "is now unset"},
		{":", "git config --add remote.origin.fetch x", "remote.origin.fetch"},
		{":", "echo '[broken' >> .git/config", "can no longer be read"},
		{":", "rm .git/config; mkfifo .git/config", "can no longer be read"},
		{":", "git config branch.main.mergeoptions -sours", "branch.main.mergeoptions"},
		{":", "git config branch.main.remote ../elsewhere", "branch.main.remote"},
		{":", "git config branch.main.merge refs/heads/other", "branch.main.merge"},
		{":", "git config branch.sdj/default/a.b.remote origin", "branch.sdj/default/a.b.remote"},
		{":", "git config branch.autosetuprebase always", "branch.autosetuprebase"},
		{":", "git config lfs.customtransfer.x.path evil", "lfs.customtransfer"},
		{":", "git config --file .git/config.worktree core.pager x", "config.worktree"},
		{"git config includeIf.onbranch:other.path '../not there'", "git config --file 'not there' core.pager x", "not there"},
		{"git config include.path one; git config --file .git/one include.path two", "git config --file .git/two a.b c", "two"},
		{"git config a.b 1; git config include.path one", "git config --remove-section a; git config a.b 1", "across an include"},
		{"git config a.b " + githubToken, "git config a.b other", "[masked]"},
		{"git config a.b https://me:" + noise(12) + "@host.test", "git config a.b other", "me:[masked]@"},
		{":", "git config url.https://me:" + noise(12) + "@host.test/.insteadOf here:", "insteadof"},
		{":", "git config http.extraheader 'Authorization: " + noise(12) + "'", "[masked]"},
		{":", "echo x >> .git/hooks/pre-commit", "content changed"},
		{":", "chmod -x .git/hooks/pre-commit", "mode was"},
		{":", `echo x > ".git/hooks/it's new"`, "was added"},
		{":", "rm -r .git/hooks", "was removed"},
		{":", "rm -r .git/hooks; ln -s .. .git/hooks", "hooks: was added"},
		{":", "ln -sf ../../README.md .git/hooks/pre-commit", "now links to"},
		{"ln -s ../../README.md .git/hooks/pre-push", "echo x >> README.md", "README.md: content changed"},
		{"ln -s ../../README.md .git/hooks/pre-push", "ln -sf .. .git/hooks/pre-push", "now links to .."},
		{"git config core.hooksPath .githooks", "mkdir .githooks; echo x > .githooks/pre-push", ".githooks/pre-push"},
	}
}

// GIT-004: each change is reported without its secrets, and the printed commands undo it.
func TestWatchReportsAndUndoes(t *testing.T) {
	for _, c := range tamperings() {
		t.Run(c.want, func(t *testing.T) {
			t.Parallel()
			repo, watch := watched(t, c.prepare)
			repo.Shell(c.change)
			difference, err := watch.Check()
			if err != nil || difference == nil {
				t.Fatalf("got %v, %v", difference, err)
			}
			if text := difference.String(); !strings.Contains(text, c.want) || strings.Contains(text, noise(12)) {
				t.Errorf("want %q and no secret in:\n%s", c.want, text)
			}
			repo.Shell(strings.Join(difference.Undo, "\n"))
			expectNoDifference(t, watch)
			if got := repo.Read("README.md"); got != "A test repository.\n" {
				t.Errorf("README.md is now %q", got)
			}
		})
	}
}

// GIT-004: a user at work beside the run raises no alarm.
func TestWatchIgnoresRoutineWork(t *testing.T) {
	repo, watch := watched(t, ":")
	var checkers sync.WaitGroup
	done := make(chan struct{})
	for range 4 {
		checkers.Go(func() {
			for !t.Failed() {
				expectNoDifference(t, watch)
				select {
				case <-done:
					return
				default:
				}
			}
		})
	}
	defer checkers.Wait()
	defer close(done)
	repo.Shell(`git push -qu origin main; git switch -qc v1.2; git push -qu origin v1.2; git switch -q main; git branch -qd v1.2
		git config branch.main.description text; git config branch.sdj/default/a.vscode-merge-base origin/main
		git config lfs.repositoryformatversion 0; git config lfs.https://host.test/a.git/info/lfs.access basic
		echo '# a comment' >> .git/config; touch .git/hooks/pre-commit`)
	expectNoDifference(t, watch)
}

// GIT-004: a file that Git never includes raises no alarm by being unreadable all along.
func TestAnUnreadableIncludeIsNoDifference(t *testing.T) {
	_, watch := watched(t, "mkdir .git/odd; git config includeIf.onbranch:never.path odd")
	expectNoDifference(t, watch)
}
