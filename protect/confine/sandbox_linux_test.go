package confine

import (
	"errors"
	"os"
	"path/filepath"
	"testing"

	"golang.org/x/sys/unix"

	"sdj/gitcore"
)

// SEC-001: a kernel refuses rights that it does not know.
func TestRightsFollowTheKernel(t *testing.T) {
	if _, err := handledRights(1); !errors.Is(err, ErrNoSandbox) {
		t.Errorf("ABI 1: got %v", err)
	}
	for abi, truncate := range map[int]bool{2: false, 3: true, 11: true} {
		rights, err := handledRights(abi)
		if err != nil || rights&unix.LANDLOCK_ACCESS_FS_REFER == 0 || (rights&unix.LANDLOCK_ACCESS_FS_TRUNCATE != 0) != truncate {
			t.Errorf("ABI %d: got %b, %v", abi, rights, err)
		}
	}
}

// SEC-001: a symlink put in place of a writable directory opens nothing.
func TestPlantedLinkGrantsNothing(t *testing.T) {
	if err := Available(); err != nil {
		t.Skip(err)
	}
	command, outside := shell(t, "touch inside; touch cache/outside"), t.TempDir()
	link := filepath.Join(RealPath(command.Dir), "cache")
	if err := os.Symlink(outside, link); err != nil {
		t.Fatal(err)
	}
	command.Sandbox = &Sandbox{Writable: []string{filepath.Dir(link), link}}
	exit, err := Run(t.Context(), command)
	if exit == 0 || err != nil || gitcore.Exists(outside+"/outside") || !gitcore.Exists(command.Dir+"/inside") {
		t.Errorf("got %d, %v", exit, err)
	}
}

func TestSweepSparesWhatIsInUse(t *testing.T) {
	parent := t.TempDir()
	scratch, err := OpenScratch(parent)
	used, usedErr := scratch.New()
	stale, staleErr := scratch.New()
	if err := errors.Join(err, usedErr, staleErr, stale.Close()); err != nil {
		t.Fatal(err)
	}
	defer Discard(used)
	if _, err := OpenScratch(parent); err != nil || gitcore.Exists(stale.Name()) || !gitcore.Exists(used.Name()) {
		t.Errorf("got %v; stale kept: %v", err, gitcore.Exists(stale.Name()))
	}
}
