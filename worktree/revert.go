package worktree

import (
	"errors"
	"slices"

	"sdj/gitcore"
)

// Landings returns the commits by which a task's work is on the target, newest
// first: its merge or, after a rebase of the target, its own commits.
func (m *Manager) Landings(id string, merge, since gitcore.OID, target gitcore.Commit) ([]gitcore.Commit, error) {
	commit, err := m.repo.ReadCommit(string(merge))
	if err != nil {
		return nil, err
	}
	if commit.ID != "" {
		if there, err := m.repo.IsAncestor(merge, target.ID); err != nil || there && len(commit.Parents) > 1 {
			return []gitcore.Commit{commit}, err
		}
	}
	commits, err := m.commitsOf(id, since, target)
	slices.Reverse(commits)
	if i := slices.IndexFunc(commits, func(c gitcore.Commit) bool { return len(c.Parents) > 1 }); i >= 0 {
		return commits[i : i+1], err // a rebase that kept the merge
	}
	return commits, err
}

// commitsOf lists the target's commits after since that carry a task's trailer, oldest first.
func (m *Manager) commitsOf(id string, since gitcore.OID, target gitcore.Commit) ([]gitcore.Commit, error) {
	if known, err := m.repo.Resolve(string(since)); err != nil || known == "" {
		since = ""
	}
	commits, err := m.repo.Commits(since, target.ID)
	return slices.DeleteFunc(commits, func(c gitcore.Commit) bool { return !hasLine(c.Message, TrailerLine(m.Project, id)) }), err
}

// Revert returns tree without what a commit changed against its first parent,
// or a *ConflictError.
func (m *Manager) Revert(tree gitcore.OID, commit gitcore.Commit) (gitcore.OID, error) {
	parent, err := m.repo.ReadCommit(string(commit.Parents[0]))
	if err != nil {
		return "", err
	}
	// Two throw-away children of the commit make it the base of the merge.
	batch := m.repo.NewBatch()
	ours, oursErr := batch.Commit(gitcore.NewCommit{Tree: tree, Parents: []gitcore.OID{commit.ID}, Message: "now"})
	theirs, theirsErr := batch.Commit(gitcore.NewCommit{Tree: parent.Tree, Parents: []gitcore.OID{commit.ID}, Message: "before"})
	if err := errors.Join(oursErr, theirsErr, batch.Flush()); err != nil {
		return "", err
	}
	merge, err := m.repo.MergeTree(ours, theirs)
	if err == nil && merge.Conflicted {
		err = &ConflictError{Files: merge.Files}
	}
	return merge.Tree, err
}
