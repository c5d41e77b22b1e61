package torture

import (
	"os"
	"testing"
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
	r.setUp(setting{parallel: 1, sandbox: "off"})
	r.write("tools/verify.sh", extra+"\n"+r.read("tools/verify.sh"))
	r.home.sdj("add", "Good", "--id", "ok-0")
	return r
}

// GIT-002: objects that a gc takes during the checks are written again.
func pruneDuringChecks(t *testing.T, binary string) {
	r := quietRound(t, binary, `"$REAL_GIT" gc --quiet --prune=now`)
	r.home.sdj("run")
	r.judge()
}

// GIT-002: a task whose revert landed does not stay done when the ledger could not be written.
func undoCutShort(t *testing.T, binary string) {
	r := quietRound(t, binary, "")
	if _, err := os.Stat(r.path("repo/.git/reftable")); err == nil {
		t.Skip("a reftable has no lock for the ledger alone")
	}
	r.home.sdj("run")
	lock := "repo/.git/" + ledgerRef + ".lock"
	r.write(lock, "")
	if r.home.try(r.binary, "undo", "ok-0", "--reason", "No") || r.read("repo/ok-0.txt") != "" {
		t.Fatal("the undo was to stop between the target and the ledger")
	}
	r.must(os.Remove(r.path(lock)))
	r.home.sdj("run")
	r.judge()
}
