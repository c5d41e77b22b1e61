package worktree

import (
	"sdj/gitcore"
)

// Revert returns tree without what a commit changed against its first parent,
// or a *ConflictError.
func (m *Manager) Revert(tree gitcore.OID, commit gitcore.Commit) (gitcore.OID, error) {
	parent, err := m.repo.FirstParent(commit)
	if err != nil {
		return "", err
	}
	merge, err := m.mergeTrees(commit.ID, tree, parent.Tree)
	if err == nil && merge.Conflicted {
		err = &ConflictError{Files: merge.Files}
	}
	return merge.Tree, err
}
