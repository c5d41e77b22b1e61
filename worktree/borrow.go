package worktree

import (
	"errors"
	"path/filepath"

	"sdj/gitcore"
)

// Borrow returns a worktree at a commit, without a branch, for a task that
// only reads. GiveBack discards whatever is in it.
func (m *Manager) Borrow(id string, at gitcore.Commit) (*Task, error) {
	t := &Task{Dir: filepath.Join(m.home, ".borrowed", m.Project, id), Fresh: true, Head: at, Base: at, manager: m, id: id}
	stale, found, err := m.repo.FindWorktree(t.Dir)
	if found {
		err = stale.Delete()
	}
	if err != nil {
		return nil, err
	}
	if t.checkout, err = m.takeSpare(t.Dir, at.ID); err != nil {
		return nil, err
	}
	if err := t.checkout.Detach(at.ID); err != nil {
		return nil, err
	}
	return t, linkIndex(t.path(realIndex), t.path(headIndex))
}

// GiveBack ends the use of a borrowed worktree.
func (t *Task) GiveBack() error {
	tampered, err := t.Tampered()
	if err = errors.Join(err, linkIndex(t.path(headIndex), t.path(realIndex))); err != nil || tampered != "" {
		return t.checkout.Delete()
	}
	return t.manager.recycle(t.checkout)
}
