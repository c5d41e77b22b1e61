// Package torture runs the real binary on random task graphs while it is killed
// and disturbed, and then checks the promise from outside. See docs/torture.md.
package torture

import (
	"flag"
	"fmt"
	"math/rand/v2"
	"os/exec"
	"path/filepath"
	"sync/atomic"
	"testing"
)

var (
	minRounds = flag.Int("rounds", 3, "play at least this many rounds")
	minKills  = flag.Int64("kills", 0, "go on until this many runners were killed")
	firstSeed = flag.Uint64("seed", 1, "the first round's seed; 0 picks one")
	keepGoing = flag.Bool("keep-going", false, "play on after a round has failed")
)

// tally counts over all rounds.
type tally struct{ rounds, kills, disturbances, landings atomic.Int64 }

// EXE-002, GIT-002, GIT-003, GIT-004, SEC-002, STA-001: the promise holds whenever a runner dies.
func TestTorture(t *testing.T) {
	binary := build(t)
	first := *firstSeed
	if first == 0 {
		first = 1 + rand.Uint64N(1e9)
	}
	var total tally
	t.Cleanup(func() {
		t.Logf("from seed %d: %d rounds, %d kills, %d disturbances, %d landings",
			first, total.rounds.Load(), total.kills.Load(), total.disturbances.Load(), total.landings.Load())
	})
	var next atomic.Int64
	for lane := range 2 {
		t.Run(fmt.Sprint("lane", lane), func(lane *testing.T) {
			lane.Parallel()
			for !t.Failed() || *keepGoing {
				n := next.Add(1) - 1
				if n >= int64(*minRounds) && total.kills.Load() >= *minKills {
					return
				}
				seed := first + uint64(n)
				lane.Run(fmt.Sprint("seed", seed), func(t *testing.T) { play(t, binary, seed, &total) })
			}
		})
	}
}

func build(t *testing.T) string {
	binary := filepath.Join(t.TempDir(), "git-sdj")
	if out, err := exec.Command("go", "build", "-buildvcs=false", "-o", binary, "../git-sdj").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, out)
	}
	return binary
}
