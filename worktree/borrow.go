package worktree

import (
	"path/filepath"

	"sdj/gitcore"
)

const borrowedName = ".borrowed"

func (m *Manager) borrowedDir() string { return filepath.Join(m.home, borrowedName, m.Project) }

// Borrow returns a worktree at a commit, without a branch, for a task that
// only reads. GiveBack discards whatever is in it.
func (m *Manager) Borrow(id string, at gitcore.Commit) (*Task, error) {
	t := &Task{Dir: filepath.Join(m.borrowedDir(), id), Fresh: true, Head: at, Base: at, manager: m, id: id}
	err := m.deleteAt(t.Dir)
	if err != nil {
		return nil, err
	}
	if t.checkout, err = m.takeSpare(t.Dir, at.ID); err != nil {
		return nil, err
	}
	if err := t.checkout.Detach(at.ID); err != nil {
		return nil, err
	}
	return t, keepIndex(t.checkout)
}

// GiveBack ends the use of a borrowed worktree.
func (t *Task) GiveBack() error {
	if tampered, err := t.Tampered(); err != nil || tampered != "" {
		return t.checkout.Delete()
	}
	return t.manager.recycle(t.checkout)
}
