package worktree

import (
	"path/filepath"
	"slices"
	"strings"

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
	commits, err := m.history(since, target)
	var landed gitcore.OID
	for _, commit := range withLine(commits, TrailerLine(m.Project, id)) {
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
// first: its merge or, after a rebase of the target, its own commits; and then its hand-offs.
func (m *Manager) Landings(id string, merge, since gitcore.OID, target gitcore.Commit) ([]gitcore.Commit, error) {
	history, err := m.history(since, target)
	if err != nil {
		return nil, err
	}
	landings, err := m.landingOf(id, merge, history, target)
	if err != nil {
		return nil, err
	}
	handoffs := withLine(history, HandoffLine(m.Project, id))
	merges := slices.DeleteFunc(slices.Clone(handoffs), func(c gitcore.Commit) bool { return len(c.Parents) < 2 })
	if len(merges) > 0 {
		handoffs = merges
	}
	for _, handoff := range slices.Backward(handoffs) {
		if handoff.ID != merge && (len(landings) > 0 || len(merges) == 0) {
			landings = append(landings, handoff)
		}
	}
	return landings, nil
}

func (m *Manager) landingOf(id string, merge gitcore.OID, history []gitcore.Commit, target gitcore.Commit) ([]gitcore.Commit, error) {
	own := withLine(history, TrailerLine(m.Project, id))
	slices.Reverse(own)
	commit, err := m.repo.ReadCommit(string(merge))
	if err != nil {
		return nil, err
	}
	if len(commit.Parents) > 1 {
		if there, err := m.repo.IsAncestor(merge, target.ID); err != nil || there {
			return []gitcore.Commit{commit}, err
		}
		merged, err := m.repo.Commits(commit.Parents[0], commit.Parents[1])
		if err != nil {
			return nil, err
		}
		if len(withLine(merged, TrailerLine(m.Project, id))) < len(merged) { // a person's commits cannot be found by the trailer
			if shows, err := m.shows(commit, target); err != nil || shows {
				return []gitcore.Commit{commit}, err
			}
		}
	}
	if i := slices.IndexFunc(own, func(c gitcore.Commit) bool { return len(c.Parents) > 1 }); i >= 0 {
		return own[i : i+1], nil // a rebase that kept the merge
	}
	return own, nil
}

// shows reports whether any file that a landing changed differs on the target from how it was before.
func (m *Manager) shows(landing, target gitcore.Commit) (bool, error) {
	before, err := m.repo.FirstParent(landing)
	if err != nil {
		return false, err
	}
	changes, err := m.repo.DiffTrees(before.Tree, landing.Tree)
	if err != nil {
		return false, err
	}
	now, err := m.repo.FindFiles(target.Tree, gitcore.Paths(changes))
	for i, id := range now {
		if id != changes[i].Old.ID || id == changes[i].New.ID {
			return true, nil
		}
	}
	return len(changes) == 0, err
}

// Has reports whether the target has a task's landing, also as a rebase or a squash has left it.
// A shallow clone cannot tell, and gets the benefit of the doubt.
func (m *Manager) Has(id string, merge, since gitcore.OID, target gitcore.Commit) (bool, error) {
	if merge == target.ID || gitcore.Exists(filepath.Join(m.repo.CommonDir, "shallow")) {
		return true, nil
	}
	landing, err := m.repo.ReadCommit(string(merge))
	if err != nil {
		return false, err
	}
	if len(landing.Parents) > 0 {
		if shows, err := m.shows(landing, target); err != nil || shows {
			return shows, err
		}
	}
	history, err := m.history(since, target)
	return slices.ContainsFunc(history, func(c gitcore.Commit) bool {
		return c.ID == merge || strings.Contains(c.Message+"\n", TrailerLine(m.Project, id)+"\n") // a squash indents it
	}), err
}

// history lists the target's commits after since, or all if that is unknown here, oldest first.
func (m *Manager) history(since gitcore.OID, target gitcore.Commit) ([]gitcore.Commit, error) {
	if known, err := m.repo.Resolve(string(since)); err != nil || known == "" {
		since = ""
	}
	return m.repo.Commits(since, target.ID)
}

func withLine(commits []gitcore.Commit, line string) []gitcore.Commit {
	return slices.DeleteFunc(slices.Clone(commits), func(c gitcore.Commit) bool { return !hasLine(c.Message, line) })
}
