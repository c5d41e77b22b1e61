package worktree

import (
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"sdj/gitcore"
)

// A spare is a clean, detached worktree that waits in the pool. Reusing one
// rewrites only the files that differ, where a new one writes them all.
const (
	poolName = ".pool" // no project's name starts with a dot
	poolSize = 8
	// sparePrefix starts the name of a spare, which its Git directory keeps for good.
	sparePrefix = "sdj-"

	// spareMark in a worktree's Git directory says that its files are nobody's work.
	spareMark = "sdj-spare"
)

func isSpare(c gitcore.Checkout) bool { return gitcore.Exists(filepath.Join(c.GitDir, spareMark)) }

func markSpare(c gitcore.Checkout) error {
	return os.WriteFile(filepath.Join(c.GitDir, spareMark), nil, 0o666)
}

func (m *Manager) poolDir() string { return filepath.Join(m.home, poolName) }

// lockPool is held while a worktree is made for the pool, enters it or leaves it.
func (m *Manager) lockPool() (*os.File, error) { return m.repo.Lock("pool") }

// takeSpare moves a spare to dir, making one if the pool is empty. What it has
// checked out is up to the caller.
func (m *Manager) takeSpare(dir string, at gitcore.OID) (gitcore.Checkout, error) {
	lock, err := m.lockPool()
	if err != nil {
		return gitcore.Checkout{}, err
	}
	defer lock.Close()
	spare, err := m.anySpare(at)
	if err != nil {
		return spare, err
	}
	return relocate(spare, dir)
}

// relocate locks a worktree while it moves. Until its links are mended Git takes
// it for deleted, and a gc would remove its Git directory.
func relocate(c gitcore.Checkout, dir string) (gitcore.Checkout, error) {
	lock := filepath.Join(c.GitDir, "locked")
	if err := os.WriteFile(lock, nil, 0o666); err != nil {
		return c, err
	}
	moved, err := c.Move(dir)
	if err != nil {
		return moved, err
	}
	return moved, os.Remove(lock)
}

func (m *Manager) anySpare(at gitcore.OID) (gitcore.Checkout, error) {
	for _, name := range namesIn(m.poolDir()) {
		spare, ok, err := m.repo.FindWorktree(filepath.Join(m.poolDir(), name))
		if err != nil || ok && isSpare(spare) && spare.Linked() && m.untouched(spare) {
			return spare, err
		}
	}
	m.hideHome()
	spare, err := m.repo.AddWorktree(m.newSpareDir(), at)
	if err != nil {
		return spare, err
	}
	return spare, markSpare(spare)
}

// untouched reports whether nobody has put a file into a spare since an earlier run left it.
func (m *Manager) untouched(spare gitcore.Checkout) bool {
	if _, ours := m.recycled.LoadAndDelete(spare.Dir); ours {
		return true
	}
	extra, err := spare.Unindexed()
	return err == nil && len(extra) == 0
}

// namesIn takes a directory that is not there for an empty one.
func namesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

func (m *Manager) newSpareDir() string {
	return filepath.Join(m.poolDir(), sparePrefix+strings.ToLower(rand.Text()[:10]))
}

// recycle puts a detached worktree, marked as a spare, into the pool with
// nothing left of its last use, or else deletes it.
func (m *Manager) recycle(c gitcore.Checkout) error {
	hasSubmodules := gitcore.Exists(filepath.Join(c.GitDir, "modules")) // their links do not survive a move
	if len(namesIn(m.poolDir())) >= poolSize || hasSubmodules || wipe(c) != nil {
		return c.Delete()
	}
	lock, err := m.lockPool()
	if err != nil {
		return err
	}
	defer lock.Close()
	c, err = relocate(c, m.newSpareDir())
	m.recycled.Store(c.Dir, true)
	return err
}

// wipe leaves only tracked files and the essentials of the Git directory.
func wipe(c gitcore.Checkout) error {
	if err := trustIndex(c); err != nil {
		return err
	}
	_, err := scrub(c, nil)
	for _, name := range namesIn(c.GitDir) {
		switch name {
		case "HEAD", "commondir", "gitdir", realIndex, "reftable", spareMark:
		case "refs": // reftable needs the directory
			for _, own := range []string{"bisect", "rewritten", "worktree"} {
				err = errors.Join(err, gitcore.RemoveAll(filepath.Join(c.GitDir, name, own)))
			}
		default:
			err = errors.Join(err, gitcore.RemoveAll(filepath.Join(c.GitDir, name)))
		}
	}
	return err
}

// keepIndex takes a copy of the index, before anything else can have set flags in it.
func keepIndex(c gitcore.Checkout) error {
	return linkIndex(filepath.Join(c.GitDir, realIndex), filepath.Join(c.GitDir, headIndex))
}

// trustIndex puts that copy back.
func trustIndex(c gitcore.Checkout) error {
	return linkIndex(filepath.Join(c.GitDir, headIndex), filepath.Join(c.GitDir, realIndex))
}
