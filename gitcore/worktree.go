package gitcore

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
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

// pointedAt reads a file that holds one path, which may be relative to the file.
func pointedAt(file, prefix string) string {
	data, _ := os.ReadFile(file)
	path, ok := strings.CutPrefix(strings.TrimSuffix(string(data), "\n"), prefix)
	if !ok || path == "" {
		return ""
	}
	return absolute(filepath.Dir(file), path)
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

// ReplaceFile swaps in new content in one step, without waiting for the disk.
// Only one writer at a time may use it on a path.
func ReplaceFile(path string, data []byte) error {
	temp := path + ".new"
	if err := os.WriteFile(temp, data, 0o666); err != nil {
		return err
	}
	return os.Rename(temp, path)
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

// RemoveAll also removes read-only directories, such as Go's module cache.
func RemoveAll(path string) error {
	if os.RemoveAll(path) == nil {
		return nil
	}
	_ = filepath.WalkDir(path, func(dir string, entry fs.DirEntry, _ error) error {
		if entry != nil && entry.IsDir() {
			_ = os.Chmod(dir, 0o700)
		}
		return nil
	})
	return os.RemoveAll(path)
}

// Worktrees lists the main checkout, if there is one, and every linked
// worktree, also those whose directory is gone.
func (r *Repo) Worktrees() ([]Checkout, error) {
	var all []Checkout
	main, err := r.MainRoot()
	if err != nil {
		return nil, err
	}
	if main != "" {
		all = append(all, r.Checkout(main, r.CommonDir))
	}
	entries, err := os.ReadDir(filepath.Join(r.CommonDir, "worktrees"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		gitDir := filepath.Join(r.CommonDir, "worktrees", entry.Name())
		if pointer := pointedAt(filepath.Join(gitDir, "gitdir"), ""); pointer != "" {
			all = append(all, r.Checkout(filepath.Dir(pointer), gitDir))
		}
	}
	return all, nil
}

// MainRoot is the top of the main checkout, or "" in a bare repository.
func (r *Repo) MainRoot() (string, error) {
	if r.GitDir == r.CommonDir && r.Root != "" {
		return r.Root, nil
	}
	config, err := r.mainConfig()
	switch {
	case err != nil || config.Bool("core.bare"):
		return "", err
	case config.Get("core.worktree") != "":
		return absolute(r.CommonDir, config.Get("core.worktree")), nil
	case filepath.Base(r.CommonDir) == ".git":
		return filepath.Dir(r.CommonDir), nil
	}
	return "", nil
}

// UnlocatedBranch is the branch of a main checkout that cannot be found from
// here, or "". Git keeps no record of where one made with --separate-git-dir is.
func (r *Repo) UnlocatedBranch() (string, error) {
	root, rootErr := r.MainRoot()
	config, configErr := r.mainConfig()
	if err := errors.Join(rootErr, configErr); err != nil || root != "" || config.Bool("core.bare") {
		return "", err
	}
	return r.Checkout("", r.CommonDir).Branch()
}

// mainConfig adds the main checkout's own settings, which no other worktree
// sees. A sparse checkout moves core.bare and core.worktree there.
func (r *Repo) mainConfig() (Config, error) {
	config, err := r.Config()
	file := filepath.Join(r.CommonDir, "config.worktree")
	if err != nil || !config.Bool("extensions.worktreeconfig") || !Exists(file) {
		return config, err
	}
	own, err := ConfigFile(file)
	return slices.Concat(config, own), err
}

// FindWorktree returns the linked worktree of this repository at dir. Either
// of the two links between it and its Git directory is proof enough, since a
// crash or an agent may have broken the other.
func (r *Repo) FindWorktree(dir string) (found Checkout, ok bool, err error) {
	gitDir := pointedAt(filepath.Join(dir, ".git"), "gitdir: ")
	if filepath.Dir(gitDir) == filepath.Join(r.CommonDir, "worktrees") {
		home := pointedAt(filepath.Join(gitDir, "gitdir"), "")
		if home != "" && (home == filepath.Join(dir, ".git") || !Exists(home)) {
			return r.Checkout(dir, gitDir), true, nil
		}
	}
	if info, err := os.Lstat(filepath.Join(dir, ".git")); err == nil && info.IsDir() {
		return Checkout{}, false, nil
	}
	all, err := r.Worktrees()
	for _, checkout := range all {
		if checkout.Dir == dir {
			return checkout, true, nil
		}
	}
	return Checkout{}, false, err
}

// Exists reports whether there is anything at path, even a dangling link.
func Exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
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
