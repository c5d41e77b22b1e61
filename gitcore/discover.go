package gitcore

import (
	"cmp"
	"os"
	"path/filepath"
)

// Location is a checkout as its files describe it. Only reading a reftable starts
// git, so it suits callers that run before every tool call of an agent.
type Location struct {
	Root      string
	GitDir    string // empty outside a repository
	CommonDir string
}

// Discover finds the checkout around dir, an absolute path without symbolic
// links that need not exist. Outside a repository the root is dir itself.
func Discover(dir string) Location {
	for root := dir; ; root = filepath.Dir(root) {
		gitDir := filepath.Join(root, ".git")
		if info, err := os.Stat(gitDir); err == nil {
			if info.Mode().IsRegular() {
				gitDir = pointedAt(gitDir, "gitdir: ")
			}
			if gitDir != "" && Exists(filepath.Join(gitDir, "HEAD")) {
				return Location{root, gitDir, cmp.Or(pointedAt(filepath.Join(gitDir, "commondir"), ""), gitDir)}
			}
		}
		if root == filepath.Dir(root) {
			return Location{Root: dir}
		}
	}
}

// Branch is the branch that is checked out, or "".
func (l Location) Branch() string {
	if l.GitDir == "" {
		return ""
	}
	branch, _ := symbolicRef(l.GitDir, "HEAD", "refs/heads/") // an unreadable HEAD names nothing
	return branch
}

// DefaultBranch is what a remote's HEAD names, origin's first, or "".
func (l Location) DefaultBranch() string {
	if l.CommonDir == "" {
		return ""
	}
	for _, remote := range append([]string{"origin"}, remotesWithRefs(l.CommonDir)...) {
		prefix := "refs/remotes/" + remote + "/"
		if branch, _ := symbolicRef(l.CommonDir, prefix+"HEAD", prefix); branch != "" {
			return branch
		}
	}
	return ""
}

// MainRoot is the repository's main checkout, or this one if it has none.
func (l Location) MainRoot() string {
	if l.GitDir != l.CommonDir && filepath.Base(l.CommonDir) == ".git" {
		return filepath.Dir(l.CommonDir)
	}
	return l.Root
}
