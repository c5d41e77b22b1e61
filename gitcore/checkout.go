package gitcore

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
	if c.index != "" {
		cmd = cmd.setenv("GIT_INDEX_FILE=" + c.index)
	}
	return cmd
}

// Branch returns the branch that is checked out, or "" when HEAD is detached.
func (c Checkout) Branch() (string, error) {
	return symbolicRef(c.GitDir, "HEAD", "refs/heads/")
}
