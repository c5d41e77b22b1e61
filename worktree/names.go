// Package worktree gives each task a branch and a worktree, turns what an agent
// left there into a commit, and lands commits through the merge queue.
package worktree

import (
	"os"
	"path/filepath"
	"strings"

	"sdj/gitcore"
)

// Trailer is the commit trailer that names the task a commit belongs to.
const Trailer = "Sdj-Task"

// BranchPrefix starts the name of every task's branch.
const BranchPrefix = "sdj/"

// Branch is the name of a task's branch.
func Branch(project, id string) string { return BranchPrefix + project + "/" + id }

// Dir is where a task's worktree lives.
func Dir(repo *gitcore.Repo, project, id string) string {
	return filepath.Join(Home(repo), project, id)
}

// Home is the directory beside the repository that holds all of our worktrees.
// It is the same from every checkout of the repository.
func Home(repo *gitcore.Repo) string {
	if filepath.Base(repo.CommonDir) == ".git" {
		return filepath.Dir(repo.CommonDir) + ".sdj"
	}
	if config, _ := repo.Config(); config.Get("core.worktree") != "" { // a submodule's checkout
		if root, _ := repo.MainRoot(); root != "" {
			return root + ".sdj"
		}
	}
	return strings.TrimSuffix(repo.CommonDir, ".git") + ".sdj"
}

// TrailerLine marks a commit as a task's.
func TrailerLine(project, id string) string { return Trailer + ": " + project + "/" + id }

// IsTaskBranch reports whether a branch is named like a task's.
func IsTaskBranch(branch string) bool {
	return strings.HasPrefix(branch, BranchPrefix) && strings.Count(branch, "/") == 2
}

// CheckHome makes a directory where worktrees go, or where their home would, and removes it again.
func CheckHome(repo *gitcore.Repo) error {
	parent := Home(repo)
	if !gitcore.Exists(parent) {
		parent = filepath.Dir(parent)
	}
	dir, err := os.MkdirTemp(parent, ".sdj-probe-")
	if err != nil {
		return err
	}
	return os.Remove(dir)
}
