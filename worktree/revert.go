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
	// Two throw-away children of the commit make it the base of the merge.
	batch := m.repo.NewBatch()
	ours, theirs := batch.Draft(tree, commit.ID), batch.Draft(parent.Tree, commit.ID)
	if err := batch.Flush(); err != nil {
		return "", err
	}
	merge, err := m.repo.MergeTree(ours, theirs)
	if err == nil && merge.Conflicted {
		err = &ConflictError{Files: merge.Files}
	}
	return merge.Tree, err
}
