package gitcore

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// Checkout is a directory of working files and its own Git directory. Commands
// name both, so they never follow a .git file that an agent may have rewritten.
type Checkout struct {
	Dir    string
	GitDir string

	repo  *Repo
	index string
}

// Checkout returns the working files in dir, administered from gitDir.
func (r *Repo) Checkout(dir, gitDir string) Checkout {
	return Checkout{Dir: dir, GitDir: gitDir, repo: r}
}

// Here is the checkout that the repository was opened from.
func (r *Repo) Here() Checkout { return r.Checkout(r.Root, r.GitDir) }

// WithIndex is the same checkout seen through another index file.
func (c Checkout) WithIndex(path string) Checkout {
	c.index = path
	return c
}

func (c Checkout) git(args ...string) command {
	cmd := command{dir: c.Dir, global: append([]string{"--git-dir=" + c.GitDir, "--work-tree=" + c.Dir}, bookkeeping...), args: args}
	if c.index != "" {
		cmd = cmd.setenv("GIT_INDEX_FILE=" + c.index)
	}
	return cmd
}

// Branch returns the branch that is checked out, or "" when HEAD is detached.
func (c Checkout) Branch() (string, error) {
	data, err := os.ReadFile(filepath.Join(c.GitDir, "HEAD"))
	if err != nil {
		return "", fmt.Errorf("read HEAD: %w", err)
	}
	ref, _ := strings.CutPrefix(strings.TrimSpace(string(data)), "ref: ")
	if ref == "refs/heads/.invalid" { // reftable keeps HEAD elsewhere
		ref, err = command{dir: c.GitDir, args: []string{"symbolic-ref", "-q", "HEAD"}}.setenv("GIT_DIR=" + c.GitDir).line()
		if err != nil && !exitedWith(err, 1) {
			return "", err
		}
	}
	if branch, ok := strings.CutPrefix(ref, "refs/heads/"); ok {
		return branch, nil
	}
	return "", nil
}
