package protect

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/google/renameio/v2"
	"mvdan.cc/sh/v3/syntax"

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
	subject string // if not the repository

	mu      sync.Mutex
	configs []*configFile
	hooks   *hookFiles
}

// Difference describes what changed, with secrets masked.
type Difference struct {
	Subject string   // in the plural
	Changes []string // one line each
	Undo    []string // shell commands, in order
}

func (d *Difference) String() string {
	const indent = "\n  "
	return d.Subject + " changed:" + indent + strings.Join(d.Changes, indent) +
		"\nto undo this, run:" + indent + strings.Join(d.Undo, indent)
}

// NewWatch takes the baseline.
func NewWatch(repo *gitcore.Repo, opts WatchOptions) (*Watch, error) {
	if opts.Masker == nil {
		opts.Masker = shapesOnly()
	}
	w := &Watch{repo: repo, opts: opts}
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
		w.hooks, err = recordHooks(repo, filepath.Join(repo.CommonDir, "hooks"), hooksDir)
	}
	if err != nil {
		return nil, fmt.Errorf("record the Git hooks: %w", err)
	}
	return w, nil
}

// Worktree takes a baseline of one linked worktree's own configuration. shadow
// is the Git directory that stands in for the worktree's, if one does.
func (w *Watch) Worktree(dir, shadow string) (*Watch, error) {
	own := &Watch{repo: w.repo, opts: w.opts, hooks: &hookFiles{}}
	gitDir := filepath.Dir(shadow)
	if shadow == "" {
		pointer, _ := os.ReadFile(filepath.Join(dir, ".git")) // a directory in the user's checkout, which w covers
		path, linked := strings.CutPrefix(strings.TrimSuffix(string(pointer), "\n"), "gitdir: ")
		if !linked {
			return own, nil
		}
		gitDir = resolve(dir, path)
	}
	if err := own.addConfig(filepath.Join(gitDir, "config.worktree"), 0); err != nil {
		return nil, fmt.Errorf("record the worktree's Git configuration: %w", err)
	}
	return own, nil
}

// Files takes a baseline of other files and directories. A file whose meaning
// stays the same has not changed.
func (w *Watch) Files(subject string, paths []string, meaning func(name string, content []byte) string) (*Watch, error) {
	files, err := recordHooks(w.repo, paths...)
	if err != nil {
		return nil, fmt.Errorf("record %s: %w", subject, err)
	}
	files.meaning = meaning
	return &Watch{repo: w.repo, opts: w.opts, subject: subject, hooks: files}, nil
}

// Check compares the present with the baseline, and returns nil if they agree.
// It starts a process only for a configuration file whose bytes are new to it.
func (w *Watch) Check() (*Difference, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	r := &report{masker: w.opts.Masker, originals: w.repo.StateDir("originals")}
	r.Subject = cmp.Or(w.subject, "the repository's shared Git settings")
	var err error
	for _, file := range w.configs {
		err = errors.Join(err, w.compareConfig(file, r))
	}
	err = errors.Join(err, w.hooks.compare(r))
	switch {
	case len(r.Changes) > 0:
		return &r.Difference, nil
	case err != nil:
		return nil, fmt.Errorf("compare the Git configuration and hooks: %w", err)
	}
	return nil, nil
}

// A report builds a Difference.
type report struct {
	Difference
	masker    *Masker
	originals string
}

func (r *report) change(name, what string) {
	r.Changes = append(r.Changes, r.masker.Mask(shellLine(name)+": "+what))
}

func (r *report) undo(argv ...string) {
	r.Undo = append(r.Undo, r.masker.Mask(shellLine(argv...)))
}

// restore keeps a copy of a file's original content and adds the commands that
// put it back. A copy that cannot be written must not hide the difference.
func (r *report) restore(name string, content []byte, mode os.FileMode) {
	sum := sha256.Sum256(content)
	saved := filepath.Join(r.originals, fmt.Sprintf("%x-%s", sum[:6], filepath.Base(name)))
	if err := cmp.Or(os.MkdirAll(r.originals, 0o700), renameio.WriteFile(saved, content, 0o600)); err != nil {
		r.change(name, "no copy of the original could be kept: "+err.Error())
		return
	}
	r.makeRoom(name)
	r.undo("install", "-m", fmt.Sprintf("%o", mode.Perm()), saved, name)
}

// makeRoom adds the commands after which a file can be created at name.
func (r *report) makeRoom(name string) {
	if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
		r.undo("rm", "-rf", name)
	}
	command := shellLine("mkdir", "-p", filepath.Dir(name))
	if info, err := os.Lstat(filepath.Dir(name)); (err != nil || !info.IsDir()) && !slices.Contains(r.Undo, command) {
		r.Undo = append(r.Undo, command)
	}
}

// shellLine also escapes control characters, which keeps them from the terminal.
func shellLine(argv ...string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i], _ = syntax.Quote(word, syntax.LangBash) // fails only on NUL, which no path or setting holds
	}
	return strings.Join(words, " ")
}
