package main

import (
	"fmt"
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
	env := append(testrepo.Env(filepath.Join(dir, "home")), "TMPDIR="+t.TempDir(),
		"REAL_GIT="+realGit, "CALLS="+t.TempDir(), "FAULT="+fault, fmt.Sprint("FAULT_AT=", at))
	// With a reftable it takes git to read HEAD, and a fault there rightly has the agent run again.
	env = append(env, "GIT_DEFAULT_REF_FORMAT=files")
	repo := testrepo.In(t, filepath.Join(dir, "repo"), env)
	repo.Write("../bin/git", faultyGit)
	repo.Write("../agent.sh", appendingAgent)
	repo.Write("mine.txt", "committed\n")
	repo.Write(".specdojo/exec-defaults.yaml", "verify: [[sh, -c, 'touch made-by-verify']]\n")
	repo.Write(".specdojo/agent-members.yaml", oneMember)
	return strings.Contains(repo.Shell(recoveryStory), "the fault was reached")
}

const recoveryStory = `
git init -q -b main; git add -A; git commit -qm Start
echo uncommitted >mine.txt
git sdj add A --id a; git sdj add B --id b --needs a
PATH="$PWD/../bin:$PATH" git-sdj run || true
if [ -d "$CALLS/$FAULT_AT" ]; then echo "the fault was reached at git call $FAULT_AT"; fi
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
