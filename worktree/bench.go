package worktree

import (
	"context"
	"errors"
	"net/url"
	"path/filepath"
	"slices"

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
	Kept        []string    `json:"kept,omitempty"`
}

const benchNote = "bench"

func (m *Manager) bench(target string) bench {
	return bench{manager: m, dir: filepath.Join(m.home, ".queue", url.PathEscape(target))}
}

func (b bench) find() (c gitcore.Checkout, found bool, err error) {
	if !gitcore.Exists(b.dir) {
		return c, false, nil
	}
	if c, found, err = b.manager.repo.FindWorktree(b.dir); err == nil && !found {
		err = gitcore.Refuse("GIT-001", "%s exists and is not a worktree of this repository; move it away", b.dir)
	}
	return c, found, err
}

// checkOut makes the bench hold a commit, set up, and nothing else.
func (b bench) checkOut(ctx context.Context, commit gitcore.Commit, setup Action) error {
	m := b.manager
	c, used, err := b.find()
	switch {
	case err != nil:
	case !used:
		c, err = m.takeSpare(b.dir, commit.ID)
	case !c.Linked() && c.Link() != nil: // a check replaced .git
		err = errors.Join(c.Delete(), gitcore.ErrRefMoved)
	}
	if err != nil {
		return err
	}
	var state benchState
	if err := errors.Join(loadNote(c, benchNote, &state), c.Detach(commit.ID)); err != nil {
		return err
	}
	outdated, err := m.outdated(state.Preparation, commit.Tree)
	if err != nil {
		return err
	}
	if outdated {
		state = benchState{}
		if err := saveNote(c, benchNote, state); err != nil {
			return err
		}
	}
	if used {
		if err := sweep(c, state.Kept); err != nil {
			return err
		}
	}
	if _, err := m.furnish(c); err != nil || !outdated || m.SetupID == "" {
		return err
	}
	return b.setUp(ctx, c, commit.Tree, setup)
}

// sweep removes what an earlier verification left, which could make this one pass.
func sweep(c gitcore.Checkout, kept []string) error {
	extra, err := c.Unindexed()
	for _, name := range extra {
		if _, keep := slices.BinarySearch(kept, name); !keep {
			err = errors.Join(err, gitcore.RemoveAll(filepath.Join(c.Dir, name)))
		}
	}
	return err
}

func (b bench) setUp(ctx context.Context, c gitcore.Checkout, tree gitcore.OID, setup Action) error {
	if err := runShadowed(ctx, c, setup); err != nil {
		return err
	}
	status, statusErr := c.Status()
	kept, keptErr := c.Unindexed()
	if err := errors.Join(statusErr, keptErr); err != nil {
		return err
	}
	if status.Dirty() {
		return nil // it makes files that the next checkout would undo, so it runs each time
	}
	slices.Sort(kept)
	return saveNote(c, benchNote, benchState{Preparation: preparation{For: tree, SetupID: b.manager.SetupID}, Kept: kept})
}

// clear returns the bench to the pool.
func (b bench) clear() error {
	c, found, err := b.find()
	if err != nil || !found {
		return err
	}
	return b.manager.recycle(c)
}
