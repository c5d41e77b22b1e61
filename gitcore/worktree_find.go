package gitcore

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
)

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
	if moved := filepath.Join(r.CommonDir, "worktrees", filepath.Base(gitDir)); gitDir != "" && !Exists(gitDir) {
		gitDir = moved // the repository may have been moved or renamed
	}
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
