package worktree

import "path/filepath"

// Rename gives a task's branch and worktree to its new id. The caller holds the task's lock.
func (m *Manager) Rename(from, to string) error {
	t, err := m.find(from)
	if err == nil && t.Head.ID != "" {
		err = m.repo.RenameBranch(t.Branch, Branch(m.Project, to))
	}
	if err == nil && t.checkout.Dir != "" {
		_, err = relocate(t.checkout, filepath.Join(m.home, m.Project, to))
	}
	return err
}
