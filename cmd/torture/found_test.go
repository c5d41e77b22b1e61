package torture

import (
	"context"
	"os"
	"testing"
	"time"
)

// TestFound replays, without chance, faults that the torture test has found.
func TestFound(t *testing.T) {
	binary := build(t)
	t.Run("prune during checks", func(t *testing.T) { pruneDuringChecks(t, binary) })
	t.Run("undo cut short", func(t *testing.T) { undoCutShort(t, binary) })
}

// quietRound has one good task, and checks that run extra first.
func quietRound(t *testing.T, binary, extra string) *round {
	t.Parallel()
	r := newRound(t, binary, 1, &tally{})
	r.write("repo/.specdojo/exec-defaults.yaml", "sandbox: {mode: 'off'}\nverify: [[sh, -e, '"+r.path("tools/verify.sh")+"']]\n"+
		"providers: {script: {command_template: \"sh '"+r.path("tools/agent.sh")+"'\"}}\n")
	r.write("tools/verify.sh", extra+"\n"+r.read("tools/verify.sh"))
	r.git("commit", "-qm", "No sandbox", "--", ".specdojo")
	r.output(r.binary, "add", "Good", "--id", "ok-0")
	return r
}

// GIT-002: objects that a gc takes during the checks are written again.
func pruneDuringChecks(t *testing.T, binary string) {
	r := quietRound(t, binary, `"$REAL_GIT" gc --quiet --prune=now`)
	r.output(r.binary, "run")
	r.judge()
}

// GIT-002: a task whose revert landed does not stay done when the ledger could not be written.
func undoCutShort(t *testing.T, binary string) {
	r := quietRound(t, binary, "")
	r.output(r.binary, "run")
	lock := "repo/.git/" + ledgerRef + ".lock"
	r.write(lock, "")
	ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
	defer cancel()
	if r.command(ctx, r.binary, "undo", "ok-0", "--reason", "No").Run() == nil || r.read("repo/ok-0.txt") != "" {
		t.Fatal("the undo was to stop between the target and the ledger")
	}
	r.must(os.Remove(r.path(lock)))
	r.output(r.binary, "run")
	r.judge()
}
