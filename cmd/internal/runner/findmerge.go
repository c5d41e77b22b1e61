package runner

import (
	"errors"
	"slices"

	"sdj/gitcore"
	"sdj/worktree"
)

// findMerge returns the commit by which all of head reached the target, going by Git alone, or "".
func (r *Runner) findMerge(task string, head gitcore.OID, tip gitcore.Commit) (gitcore.OID, error) {
	pushed, err := r.Repo.ReadCommit(string(head))
	if err != nil || pushed.ID == "" {
		return "", err
	}
	line, err := r.mainLine(head, tip.ID)
	if err != nil {
		return "", err
	}
	merged, err := r.Repo.IsAncestor(head, tip.ID)
	switch {
	case err != nil:
		return "", err
	case !merged:
		return r.findCopy(task, pushed, line)
	case len(line) == 0 || slices.Index(line[0].Parents, head) == 0: // a fast-forward
		return head, nil
	}
	first, _ := slices.BinarySearchFunc(line, head, func(commit gitcore.Commit, head gitcore.OID) int {
		has, checkErr := r.Repo.IsAncestor(head, commit.ID)
		if err = errors.Join(err, checkErr); has {
			return 1
		}
		return -1
	})
	if err != nil {
		return "", err
	}
	return line[first].ID, nil
}

// findCopy finds a squash or a rebase. The trailer alone is no proof, since an
// earlier part of the branch carries it too: merging head must also add nothing.
func (r *Runner) findCopy(task string, head gitcore.Commit, line []gitcore.Commit) (gitcore.OID, error) {
	for _, commit := range line {
		if !worktree.Mentions(commit, r.project, task) {
			continue
		}
		if whole, err := r.worktrees.Includes(commit, "", head); err != nil {
			return "", err
		} else if whole {
			return commit.ID, nil
		}
	}
	return "", nil
}

// mainLine lists the commits along tip's first parents that since lacks, oldest first.
func (r *Runner) mainLine(since, tip gitcore.OID) (line []gitcore.Commit, err error) {
	commits, err := r.Repo.Commits(since, tip)
	byID := map[gitcore.OID]gitcore.Commit{}
	for _, commit := range commits {
		byID[commit.ID] = commit
	}
	for commit := byID[tip]; commit.ID != ""; commit = byID[commit.Parents[0]] {
		if line = append(line, commit); len(commit.Parents) == 0 {
			break
		}
	}
	slices.Reverse(line)
	return line, err
}
