//go:build !linux

package confine

import (
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"sync"
)

const sandboxExec = "/usr/bin/sandbox-exec"

// Available says why commands cannot be confined here, or returns nil.
func Available() error { return trySeatbelt() }

// trySeatbelt runs a profile, since one Seatbelt sandbox cannot start inside another.
var trySeatbelt = sync.OnceValue(func() error {
	if err := exec.Command(sandboxExec, append(new(Sandbox).seatbeltArgs(), "/usr/bin/true")...).Run(); err != nil {
		return fmt.Errorf("%w (%s: %w)", ErrNoSandbox, sandboxExec, err)
	}
	return nil
})

func (s *Sandbox) prepare(program string, argv []string) (launch, error) {
	if _, err := exec.LookPath(program); err != nil {
		return launch{}, startError(argv[0], program, errnoOf(err))
	}
	return launch{program: sandboxExec, argv: slices.Concat([]string{sandboxExec}, s.seatbeltArgs(), []string{program}, argv[1:])}, nil
}

// enterSandbox is never reached, since prepare gives no ruleset.
func enterSandbox(int) error { return errors.ErrUnsupported }
