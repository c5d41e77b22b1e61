package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sdj/testrepo"
)

// faultyGit stands in for git, and runs $FAULT in place of, or beside, the
// call numbered $FAULT_AT. mkdir makes the numbering atomic.
const faultyGit = `#!/bin/sh
n=1
until mkdir "$CALLS/$n" 2>/dev/null; do n=$((n + 1)); done
if [ "$n" = "$FAULT_AT" ]; then eval "$FAULT"; fi
exec "$REAL_GIT" "$@"
`

// An agent whose second run would show in its file.
const appendingAgent = `#!/bin/sh
echo "$SDJ_TASK" >>"$SDJ_TASK.txt"
`

// GIT-002, GIT-003: whichever git call the runner dies at, or sees fail, the
// next run finishes the job, merges each task once and loses no edit.
func TestNextRunFinishesAfterAnyFault(t *testing.T) {
	faults := map[string]string{
		"killed before": `kill -9 $PPID; exit 1`,
		"killed during": `kill -9 $PPID`,
		"git fails":     `echo 'fatal: No space left on device' >&2; exit 128`,
	}
	for name, fault := range faults {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			for at := 1; survives(t, fault, at); at++ {
			}
		})
	}
}

// survives reports whether the run got as far as the fault.
func survives(t *testing.T, fault string, at int) (reached bool) {
	dir := t.TempDir()
	realGit, err := exec.LookPath("git")
	if err != nil {
		t.Fatal(err)
	}
	for name, content := range map[string]string{"bin/git": faultyGit, "agent.sh": appendingAgent, "calls/.keep": "", "repo/mine.txt": "committed\n",
		"repo/.specdojo/exec-defaults.yaml": "verify: [[sh, -c, 'touch made-by-verify']]\n",
		"repo/.specdojo/agent-members.yaml": "members: [{nickname: bot, type: agent, provider: custom, mode: edit, command: [../agent.sh]}]\n",
	} {
		path := filepath.Join(dir, name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(content), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	script := exec.Command("sh", "-ec", recoveryStory)
	script.Dir = filepath.Join(dir, "repo")
	script.Env = append(testrepo.Env(filepath.Join(dir, "home")),
		"REAL_GIT="+realGit, "CALLS="+filepath.Join(dir, "calls"), "FAULT="+fault, fmt.Sprint("FAULT_AT=", at))
	out, err := script.CombinedOutput()
	if err != nil {
		t.Fatalf("fault at git call %d: %v\n%s", at, err, out)
	}
	return strings.Contains(string(out), "the fault was reached")
}

const recoveryStory = `
git init -q -b main; git add -A; git commit -qm Start
echo uncommitted >mine.txt
git sdj add A --id a; git sdj add B --id b --needs a
PATH="$PWD/../bin:$PATH" git-sdj run || true
if [ -d "$CALLS/$FAULT_AT" ]; then echo the fault was reached; fi
set -x
git sdj run
test "$(git sdj list --state done --json | grep -c '"id"')" = 2
test "$(git log --first-parent --format=%B | grep Sdj-Task | xargs)" = 'Sdj-Task: default/b Sdj-Task: default/a'
test "$(cat a.txt b.txt mine.txt | xargs)" = 'a b uncommitted'
test "$(git status --porcelain)" = ' M mine.txt'
test ! -e made-by-verify
test -z "$(git branch --list 'sdj/*')"
git sdj fsck
`
