package worktree

import (
	"crypto/rand"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sdj/gitcore"
)

// A spare is a clean, detached worktree that waits in the pool. Reusing one
// rewrites only the files that differ, where a new one writes them all.
const (
	poolName = ".pool" // no project's name starts with a dot
	poolSize = 8

	// spareMark in a worktree's Git directory says that its files are nobody's work.
	spareMark = "sdj-spare"
)

func isSpare(c gitcore.Checkout) bool { return gitcore.Exists(filepath.Join(c.GitDir, spareMark)) }

func markSpare(c gitcore.Checkout) error {
	return os.WriteFile(filepath.Join(c.GitDir, spareMark), nil, 0o666)
}

func (m *Manager) poolDir() string { return filepath.Join(m.home, poolName) }

// takeSpare moves a spare to dir, making one if the pool is empty. What it has
// checked out is up to the caller.
func (m *Manager) takeSpare(dir string, at gitcore.OID) (gitcore.Checkout, error) {
	for {
		spare, err := m.anySpare(at)
		if err != nil {
			return spare, err
		}
		if taken, err := spare.Move(dir); !errors.Is(err, fs.ErrNotExist) || gitcore.Exists(spare.Dir) {
			return taken, err
		} // else another task took it first
	}
}

func (m *Manager) anySpare(at gitcore.OID) (gitcore.Checkout, error) {
	entries, _ := os.ReadDir(m.poolDir()) // no pool is an empty pool
	for _, entry := range entries {
		spare, ok, err := m.repo.FindWorktree(filepath.Join(m.poolDir(), entry.Name()))
		if err != nil || ok && isSpare(spare) && spare.Linked() {
			return spare, err
		}
	}
	spare, err := m.repo.AddWorktree(m.newSpareDir(), at)
	if err != nil {
		return spare, err
	}
	return spare, markSpare(spare)
}

func (m *Manager) newSpareDir() string {
	return filepath.Join(m.poolDir(), "sdj-"+strings.ToLower(rand.Text()[:10]))
}

// recycle puts a detached worktree, whose index is to be trusted, into the
// pool with nothing left of its last use, or else deletes it.
func (m *Manager) recycle(c gitcore.Checkout) error {
	entries, _ := os.ReadDir(m.poolDir())
	hasSubmodules := gitcore.Exists(filepath.Join(c.GitDir, "modules")) // their links do not survive a move
	if len(entries) >= poolSize || hasSubmodules || c.Clean() != nil || forgetState(c) != nil {
		return c.Delete()
	}
	if err := os.MkdirAll(m.poolDir(), 0o777); err != nil {
		return err
	}
	// It becomes a spare only once it is linked at its new place, so that a
	// taker's move cannot cross ours.
	if err := os.RemoveAll(filepath.Join(c.GitDir, spareMark)); err != nil {
		return err
	}
	parked, err := c.Move(m.newSpareDir())
	if err != nil {
		return err
	}
	return markSpare(parked)
}

// forgetState empties a worktree's Git directory of all but the essentials.
func forgetState(c gitcore.Checkout) error {
	entries, err := os.ReadDir(c.GitDir)
	for _, entry := range entries {
		keep := []string{"HEAD", "commondir", "gitdir", "index", "reftable", "refs", "config.worktree", spareMark}
		if !slices.Contains(keep, entry.Name()) {
			err = errors.Join(err, gitcore.RemoveAll(filepath.Join(c.GitDir, entry.Name())))
		}
	}
	return err
}
