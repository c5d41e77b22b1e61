package worktree

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"net/url"
	"path/filepath"

	"sdj/gitcore"
)

// bench is the spare worktree in which a target's merged trees are verified.
// It is used under the queue's lock.
type bench struct {
	manager *Manager
	dir     string
}

// benchState says what setup left on the bench, which outlives a verification.
type benchState struct {
	Preparation preparation `json:"preparation"`
	Kept        stamps      `json:"kept,omitempty"`
}

const (
	benchNote   = "bench"
	benchesName = ".queue"
)

func (m *Manager) bench(target string) bench {
	return bench{manager: m, dir: filepath.Join(m.home, benchesName, url.PathEscape(target))}
}

// lockName names the queue's lock.
func (b bench) lockName() string { return filepath.Join(benchesName, filepath.Base(b.dir)) }

func (b bench) find() (c gitcore.Checkout, found bool, err error) {
	if !gitcore.Exists(b.dir) {
		return c, false, nil
	}
	if c, found, err = b.manager.repo.FindWorktree(b.dir); err == nil && !found {
		err = gitcore.Refuse("GIT-001", "%s exists and is not a worktree of this repository; move it away", b.dir)
	}
	return c, found, err
}

// take returns the bench, and whether it has been used. One that a crash or a
// check left without its links or its index is replaced.
func (b bench) take(at gitcore.OID) (c gitcore.Checkout, used bool, err error) {
	if c, used, err = b.find(); err != nil {
		return c, false, err
	}
	if used && c.Link() == nil && trustIndex(c) == nil {
		return c, true, nil
	}
	if used {
		if err := c.Delete(); err != nil {
			return c, false, err
		}
	}
	c, err = b.manager.takeSpare(b.dir, at)
	return c, false, err
}

// checkOut makes the bench hold a commit, set up, and nothing else.
func (b bench) checkOut(ctx context.Context, commit gitcore.Commit, setup Action) error {
	c, used, err := b.take(commit.ID)
	if err != nil {
		return err
	}
	ready := false
	if used {
		if ready, err = b.sweep(c, commit.Tree); err != nil {
			return err
		}
	}
	if err := c.Detach(commit.ID); err != nil {
		return err
	}
	if err := keepIndex(c); err != nil || ready {
		return err
	}
	return b.setUp(ctx, c, commit.Tree, setup)
}

// sweep removes what an earlier verification left, which could make this one
// pass. What setup made stays if it is untouched and still fits the tree.
func (b bench) sweep(c gitcore.Checkout, tree gitcore.OID) (ready bool, err error) {
	var state benchState
	if err := loadNote(c, benchNote, &state); err != nil {
		return false, err
	}
	outdated, outdatedErr := b.manager.outdated(state.Preparation, tree)
	included, includedErr := b.manager.included()
	if err := errors.Join(outdatedErr, includedErr); err != nil {
		return false, err
	}
	if !outdated && maps.Equal(included, state.Preparation.Included) {
		if intact, err := scrub(c, state.Kept); err != nil || intact {
			return intact, err
		}
	}
	if err := saveNote(c, benchNote, benchState{}); err != nil {
		return false, err
	}
	_, err = scrub(c, nil)
	return false, err
}

func (b bench) setUp(ctx context.Context, c gitcore.Checkout, tree gitcore.OID, setup Action) error {
	m := b.manager
	included, err := m.included()
	if err != nil {
		return err
	}
	if err := cmp.Or(m.updateSubmodules(c), m.copyIncluded(c, included.newerThan(nil))); err != nil {
		return err
	}
	state := benchState{Preparation: preparation{For: tree, SetupID: m.SetupID, Included: included}}
	if m.SetupID != "" {
		if err := runShadowed(ctx, c, setup); err != nil {
			return err
		}
		status, err := c.Status()
		if err != nil || len(status.Deleted) > 0 || len(status.Changed) > len(status.Untracked) {
			return err // the next checkout undoes a change to a tracked file, so setup runs each time
		}
	}
	if m.SetupID != "" || len(included) > 0 || gitcore.Exists(filepath.Join(c.GitDir, "modules")) {
		if state.Kept, err = stampUntracked(c); err != nil {
			return err
		}
	}
	return saveNote(c, benchNote, state)
}

// clear returns the bench to the pool.
func (b bench) clear() error {
	c, found, err := b.find()
	if err != nil || !found {
		return err
	}
	return b.manager.recycle(c)
}
