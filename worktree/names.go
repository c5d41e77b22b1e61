// Package worktree gives each task a branch and a worktree, turns what an agent
// left there into a commit, and lands commits through the merge queue.
package worktree

import (
	"cmp"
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

// HandoffLine marks a commit as the protected part of a task.
func HandoffLine(project, id string) string { return "Sdj-Handoff: " + project + "/" + id }

// IsTaskBranch reports whether a branch is named like a task's.
func IsTaskBranch(branch string) bool {
	return strings.HasPrefix(branch, BranchPrefix) && strings.Count(branch, "/") == 2
}

// CheckRoom returns an InputError if no task could get a branch or a worktree.
func (m *Manager) CheckRoom() error {
	for _, branch := range []string{strings.TrimSuffix(BranchPrefix, "/"), BranchPrefix + m.Project} {
		if id, err := m.repo.Resolve(gitcore.BranchRef(branch)); err != nil || id != "" {
			return cmp.Or(err, gitcore.Invalid("GIT-001: your branch %s is in the way of the tasks' branches; rename it with `git branch -m`", branch))
		}
	}
	if err := CheckHome(m.repo); err != nil {
		return gitcore.Invalid("GIT-001: the worktrees go in %s, which has to be a directory that you can write or create: %v", m.home, err)
	}
	return nil
}

// hideHome keeps the worktrees out of the status of a checkout that holds this repository.
func (m *Manager) hideHome() {
	if gitcore.Discover(filepath.Dir(m.home)).GitDir != "" && os.MkdirAll(m.home, 0o777) == nil {
		_ = os.WriteFile(filepath.Join(m.home, ".gitignore"), []byte("/*\n"), 0o666) // else they merely show
	}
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
