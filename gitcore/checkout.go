package gitcore

import (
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
	// A split index cannot be copied elsewhere, ignoreStat would hide later edits,
	// and safecrlf would refuse every file that an agent writes with LF.
	cmd = cmd.config("core.splitIndex=false", "core.ignoreStat=false", "core.safecrlf=false")
	cmd = c.disarm(cmd)
	if c.index != "" {
		cmd = cmd.setenv("GIT_INDEX_FILE=" + c.index)
	}
	return cmd
}

// Branch returns the branch that is checked out, or "" when HEAD is detached.
func (c Checkout) Branch() (string, error) {
	return symbolicRef(c.GitDir, "HEAD", "refs/heads/")
}

// HeadRef is the name by which any worktree reaches this one's HEAD.
func (c Checkout) HeadRef() string {
	if c.GitDir == c.repo.CommonDir {
		return "main-worktree/HEAD"
	}
	return "worktrees/" + filepath.Base(c.GitDir) + "/HEAD"
}

// SwitchToNew overwrites the files with a new branch that starts at a commit.
func (c Checkout) SwitchToNew(branch string, at OID) error {
	return c.forceCheckout("--no-track", "-b", branch, string(at))
}

// SwitchTo overwrites the files with a branch that no other worktree has checked out.
func (c Checkout) SwitchTo(branch string) error { return c.forceCheckout("--no-guess", branch) }

// Detach overwrites the files with a commit.
func (c Checkout) Detach(at OID) error { return c.forceCheckout("--detach", string(at)) }

func (c Checkout) forceCheckout(args ...string) error {
	args = append(append([]string{"checkout", "--quiet", "--force"}, args...), "--")
	return c.git(args...).config("core.sparseCheckout=false", "core.logAllRefUpdates=false").run()
}

// MergeHead is the other parent of a merge in progress, or "".
func (c Checkout) MergeHead() OID {
	data, _ := os.ReadFile(filepath.Join(c.GitDir, "MERGE_HEAD"))
	id, _, _ := strings.Cut(string(data), "\n")
	return OID(id)
}

// SetMergeHead starts a merge or, with the empty OID, forgets it.
func (c Checkout) SetMergeHead(id OID) error {
	path := filepath.Join(c.GitDir, "MERGE_HEAD")
	if id == "" {
		return os.RemoveAll(path)
	}
	return ReplaceFile(path, []byte(id+"\n"))
}

// DropBranch detaches HEAD from its branch and deletes that, without touching the files.
func (c Checkout) DropBranch(branch string, at OID) error {
	return c.repo.UpdateRefs(RefUpdate{Name: c.HeadRef(), Old: at, New: at}, RefUpdate{Name: BranchRef(branch), Old: at})
}
