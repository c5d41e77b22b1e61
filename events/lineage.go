package events

import (
	"slices"

	"sdj/gitcore"
)

// shortChain lists the commits from head back to just after since, if they are
// few. It starts no process, which is what keeps a busy fleet's fetches cheap.
func (s *store) shortChain(since gitcore.OID, head gitcore.Commit) (chain []gitcore.Commit, ok bool) {
	const few = 32
	for len(chain) < few && len(head.Parents) == 1 {
		chain = append(chain, head)
		if head.Parents[0] == since {
			return chain, true
		}
		var err error
		if head, err = s.repo.ReadCommit(string(head.Parents[0])); err != nil {
			break
		}
	}
	return nil, false
}

// continues reports whether old lies on head's line of first parents. An audit
// reads no other, so a merge could pass a rewritten ledger off as a descendant.
func (s *store) continues(old gitcore.OID, head gitcore.Commit) (bool, error) {
	if old == "" || old == head.ID || head.ID == "" {
		return old == "" || old == head.ID, nil
	}
	if _, ok := s.shortChain(old, head); ok {
		return true, nil
	}
	commits, err := s.repo.Commits(old, head.ID)
	firstParent := make(map[gitcore.OID]gitcore.OID, len(commits))
	for _, commit := range commits {
		if len(commit.Parents) > 0 {
			firstParent[commit.ID] = commit.Parents[0]
		}
	}
	at := head.ID
	for at != "" && at != old {
		at = firstParent[at]
	}
	return at == old, err
}

// forkPoint is the last commit that two ledgers share; zero if they are unrelated.
func (s *store) forkPoint(ours, theirs gitcore.Commit) (gitcore.Commit, error) {
	id, err := s.repo.MergeBase(ours.ID, theirs.ID)
	if err != nil || id == "" {
		return gitcore.Commit{}, err
	}
	for _, side := range []gitcore.Commit{ours, theirs} {
		if shared, err := s.continues(id, side); err != nil || !shared {
			return gitcore.Commit{}, err
		}
	}
	return s.repo.ReadCommit(string(id))
}

// additions is the difference between two tips, provided that the commits
// between them did only what a transaction can do.
func (s *store) additions(since gitcore.OID, head gitcore.Commit) ([]gitcore.Change, bool) {
	if since == "" || head.ID == "" {
		return nil, false
	}
	base, err := s.repo.ReadCommit(string(since))
	if err != nil || base.ID == "" {
		return nil, false
	}
	if !slices.Equal(head.Parents, []gitcore.OID{since}) && !s.onlyAdded(base, head) {
		return nil, false
	}
	return s.routineDiff(base, head)
}

func (s *store) routineDiff(from, to gitcore.Commit) ([]gitcore.Change, bool) {
	changes, err := s.repo.DiffTrees(from.Tree, to.Tree)
	return changes, err == nil && !slices.ContainsFunc(changes, func(c gitcore.Change) bool { return !isRoutine(c) })
}

// onlyAdded reports whether head continues base, by commits that rewrote nothing.
func (s *store) onlyAdded(base, head gitcore.Commit) bool {
	if chain, ok := s.shortChain(base.ID, head); ok {
		for _, commit := range slices.Backward(chain) {
			if _, ok := s.routineDiff(base, commit); !ok {
				return false
			}
			base = commit
		}
		return true
	}
	rewrites, err := s.repo.Rewrites(base.ID, head.ID)
	if err != nil || slices.ContainsFunc(rewrites, func(r gitcore.Rewrite) bool { return !isRoutine(r.Change) }) {
		return false
	}
	continues, err := s.repo.IsAncestor(base.ID, head.ID)
	return err == nil && continues
}

func isRoutine(change gitcore.Change) bool {
	switch locate(change.Path).kind {
	case definitionFile:
		return change.New.ID != ""
	case eventFile, planFile, resultFile:
		return change.Old.ID == ""
	default:
		return false
	}
}
