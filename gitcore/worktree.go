package gitcore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// AddWorktree registers a new, empty, detached worktree. It is never sparse,
// so that it can hold a whole tree. Git cannot add two at once, hence the lock.
func (r *Repo) AddWorktree(dir string, at OID) (Checkout, error) {
	lock, err := r.Lock("worktrees")
	if err != nil {
		return Checkout{}, err
	}
	defer lock.Close()
	entry := filepath.Join(r.CommonDir, "worktrees", filepath.Base(dir))
	if !hasReftable(r.CommonDir) && !Exists(entry) && !Exists(dir) {
		added := r.Checkout(dir, entry)
		return added, added.register(at)
	}
	add := r.git("worktree", "add", "--quiet", "--no-checkout", "--detach", dir, string(at))
	// Relative links would write an extension to the shared configuration.
	if err := add.config("core.sparseCheckout=false", "worktree.useRelativePaths=false").run(); err != nil {
		return Checkout{}, err
	}
	added := r.Checkout(dir, pointedAt(filepath.Join(dir, ".git"), "gitdir: "))
	// Git copies the settings of the current worktree, its sparseness among them.
	return added, os.RemoveAll(filepath.Join(added.GitDir, "config.worktree"))
}

// register makes a worktree's entry appear in one step. `git worktree add`
// writes it in place, and a `git switch` of the user's dies on the empty files.
func (c Checkout) register(at OID) error {
	draft := c.repo.StateDir("new-worktree")
	for _, dir := range []string{draft, filepath.Dir(c.GitDir), c.Dir} {
		if err := os.MkdirAll(dir, 0o777); err != nil {
			return err
		}
	}
	for name, line := range map[string]string{"HEAD": string(at), "commondir": "../..", "gitdir": filepath.Join(c.Dir, ".git")} {
		if err := os.WriteFile(filepath.Join(draft, name), []byte(line+"\n"), 0o666); err != nil {
			return err
		}
	}
	if err := c.pointAt(c.GitDir); err != nil {
		return err
	}
	return os.Rename(draft, c.GitDir)
}

// Linked reports whether the worktree's .git file names its Git directory.
func (c Checkout) Linked() bool {
	return pointedAt(filepath.Join(c.Dir, ".git"), "gitdir: ") == c.GitDir
}

// Link points the worktree and its Git directory at each other.
func (c Checkout) Link() error {
	if err := ReplaceFile(filepath.Join(c.GitDir, "gitdir"), []byte(filepath.Join(c.Dir, ".git")+"\n")); err != nil {
		return err
	}
	if c.Linked() {
		return nil
	}
	return c.pointAt(c.GitDir)
}

func (c Checkout) pointAt(gitDir string) error {
	pointer := filepath.Join(c.Dir, ".git")
	if err := os.Remove(pointer); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("%s is no longer a file; move it out of the way: %w", pointer, err)
	}
	return os.WriteFile(pointer, []byte("gitdir: "+gitDir+"\n"), 0o666)
}

// ownerNote, in a worktree's Git directory, names the checkout that last moved it.
const ownerNote = "sdj-owner"

// Owner is the checkout from which this worktree was put to use, or "" if the
// worktree is not ours or that checkout is gone. A bare repository has no main one to go by.
func (r *Repo) Owner() string {
	root := pointedAt(filepath.Join(r.GitDir, ownerNote), "")
	if root == "" || Discover(root).Root != root || Discover(root).CommonDir != r.CommonDir {
		return ""
	}
	return root
}

// Move renames a linked worktree.
func (c Checkout) Move(dir string) (Checkout, error) {
	if err := os.MkdirAll(filepath.Dir(dir), 0o777); err != nil {
		return c, err
	}
	if err := os.Rename(c.Dir, dir); err != nil {
		return c, err
	}
	c.Dir = dir
	return c, errors.Join(c.Link(), ReplaceFile(filepath.Join(c.GitDir, ownerNote), []byte(c.repo.Root+"\n")))
}

// Delete removes a linked worktree with everything in it.
func (c Checkout) Delete() error {
	if err := RemoveAll(c.Dir); err != nil {
		return err
	}
	return c.Forget()
}

// Forget removes a linked worktree's Git directory, and leaves its files.
func (c Checkout) Forget() error {
	lock, err := c.repo.Lock("worktrees")
	if err != nil {
		return err
	}
	defer lock.Close()
	// Git passes over an entry without this file, but dies on other half-removed ones.
	_ = os.Remove(filepath.Join(c.GitDir, "gitdir"))
	return RemoveAll(c.GitDir)
}
