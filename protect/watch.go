package protect

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"

	"sdj/gitcore"
)

// WatchOptions configures a Watch.
type WatchOptions struct {
	Targets []string // the branches on which the run lands, by short name
	Masker  *Masker  // nil masks the known shapes only
}

// Watch notices changes to the Git configuration and hooks that all worktrees
// share (GIT-004). It is safe for concurrent use.
type Watch struct {
	repo    *gitcore.Repo
	opts    WatchOptions
	subject string

	mu      sync.Mutex
	configs []*configFile
	files   *fileSet
	kept    *os.File // a copy on disk, until the next Check
}

const gitSettings = "the repository's shared Git settings"

// NewWatch takes the baseline. If a runner died while a process of its ran,
// and the settings have changed since that process started, it refuses once.
func NewWatch(repo *gitcore.Repo, opts WatchOptions) (*Watch, error) {
	if opts.Masker == nil {
		opts.Masker = shapesOnly()
	}
	w := &Watch{repo: repo, opts: opts, subject: gitSettings}
	for _, name := range []string{
		filepath.Join(repo.CommonDir, "config"),
		filepath.Join(repo.CommonDir, "config.worktree"),
		filepath.Join(repo.GitDir, "config.worktree"),
	} {
		if err := w.addConfig(name, 0); err != nil {
			return nil, fmt.Errorf("record the Git configuration: %w", err)
		}
	}
	hooksDir, err := repo.HooksDir(repo.Root)
	if err == nil {
		w.files, err = recordFiles(repo, filepath.Join(repo.CommonDir, "hooks"), hooksDir)
	}
	if err != nil {
		return nil, fmt.Errorf("record the Git hooks: %w", err)
	}
	// Only now: what a dying agent changes later differs from the new baseline.
	return w, w.checkAbandoned()
}

// Worktree takes a baseline of one worktree's own configuration, for a process
// that is about to run there. shadow is the Git directory that stands in for
// the worktree's, if one does. That baseline and w's stay on disk until the new
// Watch is checked, so check w first.
func (w *Watch) Worktree(dir, shadow string) (*Watch, error) {
	own := &Watch{repo: w.repo, opts: w.opts, subject: gitSettings, files: newFileSet(w.repo)}
	gitDir := linkedGitDir(dir, shadow)
	if gitDir != "" {
		if err := own.addConfig(filepath.Join(gitDir, "config.worktree"), 0); err != nil {
			return nil, fmt.Errorf("record the worktree's Git configuration: %w", err)
		}
	}
	return own, own.keep(w.baseline(w.repo.CommonDir), own.baseline(gitDir))
}

// linkedGitDir is empty for the main checkout, whose .git is a directory.
func linkedGitDir(dir, shadow string) string {
	if shadow != "" {
		return filepath.Dir(shadow)
	}
	pointer, _ := os.ReadFile(filepath.Join(dir, ".git"))
	if path, linked := strings.CutPrefix(strings.TrimSuffix(string(pointer), "\n"), "gitdir: "); linked {
		return resolve(dir, path)
	}
	return ""
}

// Files takes a baseline of other files and directories, which stays on disk
// until it is checked. A file whose meaning stays the same has not changed. It
// refuses as NewWatch does, over what a dead runner left on the same subject.
func (w *Watch) Files(subject string, paths []string, meaning func(name string, content []byte) string) (*Watch, error) {
	files, err := recordFiles(w.repo, paths...)
	if err != nil {
		return nil, fmt.Errorf("record %s: %w", subject, err)
	}
	files.meaning = meaning
	other := &Watch{repo: w.repo, opts: w.opts, subject: subject, files: files}
	if len(paths) == 0 {
		return other, nil
	}
	if err := other.checkAbandoned(); err != nil {
		return nil, err
	}
	return other, other.keep(other.baseline(w.repo.CommonDir))
}

// Check compares the present with the baseline, and returns nil if they agree.
// It starts a process only for a configuration file whose bytes are new to it.
func (w *Watch) Check() (*Difference, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	defer w.dropKept()
	r := &report{Difference: Difference{Subject: w.subject}, masker: w.opts.Masker, originals: w.repo.StateDir("originals")}
	var err error
	for _, file := range w.configs {
		err = errors.Join(err, w.compareConfig(file, r))
	}
	err = errors.Join(err, w.files.compare(r))
	switch {
	case len(r.Changes) > 0:
		return &r.Difference, nil
	case err != nil:
		return nil, fmt.Errorf("compare %s: %w", w.subject, err)
	}
	return nil, nil
}
