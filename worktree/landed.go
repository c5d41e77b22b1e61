package worktree

import (
	"slices"

	"sdj/gitcore"
)

// Landed returns the commit by which the task's branch reached the target
// after since, or "". A rebase of the target drops the merge but keeps the
// task's own commit, with its trailer and its author's time.
func (m *Manager) Landed(id string, since gitcore.OID, target gitcore.Commit) (gitcore.OID, error) {
	head, err := m.repo.ReadCommit(gitcore.BranchRef(Branch(m.Project, id)))
	if err != nil || head.ID == "" || head.ID == since {
		return "", err
	}
	commits, err := m.commitsOf(id, since, target)
	var landed gitcore.OID
	for _, commit := range commits {
		if len(commit.Parents) == 2 && commit.Parents[1] == head.ID {
			return commit.ID, err
		}
		if commit.Author == head.Author && commit.Message == head.Message {
			landed = commit.ID
		}
	}
	return landed, err
}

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
