package worktree

import (
	"cmp"
	"errors"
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
	base := since
	if t, err := m.find(id); err == nil {
		base = cmp.Or(t.state.Base, since)
	}
	if base == head.ID {
		return "", nil // it has only followed the target, perhaps to an earlier landing of the same task
	}
	commits, err := m.history(since, target)
	var copied gitcore.Commit
	for _, commit := range withLine(commits, TrailerLine(m.Project, id)) {
		if len(commit.Parents) == 2 && commit.Parents[1] == head.ID {
			return commit.ID, err
		} else if isCopy(commit, head) {
			copied = commit
		}
	}
	if err != nil || copied.ID == "" || copied.ID == head.ID {
		return copied.ID, err
	}
	if whole, err := m.Includes(copied, base, head); err != nil || !whole { // an amended commit keeps author and message too
		return "", err
	}
	return copied.ID, nil
}

// Includes reports whether a commit has all that a branch changed since base, or since they parted if base is unknown.
func (m *Manager) Includes(commit gitcore.Commit, base gitcore.OID, head gitcore.Commit) (bool, error) {
	builtOn, err := m.repo.Contains(head.ID, base)
	if err != nil {
		return false, err
	}
	var merge gitcore.Merge
	if builtOn {
		merge, err = m.mergeTrees(base, commit.Tree, head.Tree)
	} else {
		merge, err = m.repo.MergeTree(commit.ID, head.ID)
	}
	return !merge.Conflicted && merge.Tree == commit.Tree, err
}

// Landings returns the commits by which a task's work is on the target, newest
// first: its merge or, after a rebase of the target, its own commits; and then its hand-offs.
func (m *Manager) Landings(id string, merge, since gitcore.OID, target gitcore.Commit) ([]gitcore.Commit, error) {
	history, err := m.history(since, target)
	if err != nil {
		return nil, err
	}
	landings, err := m.landingOf(id, merge, history, target)
	if err != nil || len(landings) == 0 {
		return nil, err
	}
	for _, handoff := range byTrailer(history, HandoffLine(m.Project, id)) {
		if !slices.ContainsFunc(landings, func(c gitcore.Commit) bool { return c.ID == handoff.ID }) {
			landings = append(landings, handoff)
		}
	}
	return landings, nil
}

func (m *Manager) landingOf(id string, merge gitcore.OID, history []gitcore.Commit, target gitcore.Commit) ([]gitcore.Commit, error) {
	commit, err := m.repo.ReadCommit(string(merge))
	if err != nil || len(commit.Parents) < 2 {
		return byTrailer(history, TrailerLine(m.Project, id)), err
	}
	if there, err := m.repo.IsAncestor(merge, target.ID); err != nil || there {
		return []gitcore.Commit{commit}, err
	}
	if copies, err := m.copiesOf(commit, history); err != nil || copies != nil {
		slices.Reverse(copies)
		return copies, err
	}
	if shows, err := m.shows(commit, target); err != nil || !shows {
		return nil, err
	}
	return []gitcore.Commit{commit}, nil // squashed
}

// byTrailer lists the commits with a trailer, newest first: the merges or, if a rebase has dropped those, the rest.
func byTrailer(history []gitcore.Commit, line string) []gitcore.Commit {
	found := withLine(history, line)
	slices.Reverse(found)
	if merges := slices.DeleteFunc(slices.Clone(found), func(c gitcore.Commit) bool { return len(c.Parents) < 2 }); len(merges) > 0 {
		return merges
	}
	return found
}

// copiesOf finds what a rebase has made of the commits that a merge brought, or nil unless all are there.
func (m *Manager) copiesOf(merge gitcore.Commit, history []gitcore.Commit) (copies []gitcore.Commit, err error) {
	merged, err := m.repo.Commits(merge.Parents[0], merge.Parents[1])
	for _, original := range merged {
		i := slices.IndexFunc(history, func(c gitcore.Commit) bool { return isCopy(c, original) && len(c.Parents) == 1 })
		if i >= 0 {
			copies = append(copies, history[i])
		} else if len(original.Parents) == 1 {
			return nil, err
		}
	}
	return copies, err
}

func isCopy(a, b gitcore.Commit) bool { return a.Author == b.Author && a.Message == b.Message }

// shows reports whether taking a landing back would make any difference to the target.
func (m *Manager) shows(landing, target gitcore.Commit) (bool, error) {
	tree, err := m.Revert(target.Tree, landing)
	if _, overlaid := errors.AsType[*ConflictError](err); overlaid {
		return true, nil
	}
	return tree != target.Tree, err
}

// Has reports whether the target has a task's landing, also as a rebase or a squash has left it.
// A shallow clone cannot tell, and gets the benefit of the doubt.
func (m *Manager) Has(id string, merge, since gitcore.OID, target gitcore.Commit) (bool, error) {
	if there, err := m.repo.Contains(target.ID, merge); err != nil || there || gitcore.Exists(filepath.Join(m.repo.CommonDir, "shallow")) {
		return true, err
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
		return Mentions(c, m.Project, id) && (landing.ID == "" || c.Message == landing.Message) // another clone's task may have had the id
	}), err
}

// Mentions reports whether a commit has a task's trailer, even indented as in a squash.
func Mentions(commit gitcore.Commit, project, id string) bool {
	return strings.Contains(commit.Message+"\n", TrailerLine(project, id)+"\n")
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
