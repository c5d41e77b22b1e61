package worktree

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sdj/gitcore"
)

// IncludeFile names, in .gitignore syntax, the untracked files that every new
// worktree needs a copy of.
const IncludeFile = ".worktreeinclude"

// preparation is what was done to make a worktree build.
type preparation struct {
	For      gitcore.OID      `json:"for,omitempty"` // the tree that it was done for
	SetupID  string           `json:"setup,omitempty"`
	Included []string         `json:"included,omitempty"`
	Made     []gitcore.Change `json:"made,omitempty"` // by setup, and not ignored
	Nested   []string         `json:"nested,omitempty"`
	// Before is the files when a setup began that has not ended yet.
	Before gitcore.OID `json:"before,omitempty"`
}

// undo returns the edits that take the preparation out of changes.
func (p preparation) undo(changes []gitcore.Change) []gitcore.Change {
	made := make(map[string]gitcore.Change, len(p.Made))
	for _, change := range p.Made {
		made[change.Path] = change
	}
	var edits []gitcore.Change
	for _, change := range changes {
		if by, found := made[change.Path]; found && by.New == change.New {
			edits = append(edits, gitcore.Change{Path: change.Path, New: by.Old})
		} else if _, included := slices.BinarySearch(p.Included, change.Path); included && change.Old.ID == "" {
			edits = append(edits, gitcore.Change{Path: change.Path})
		}
	}
	return edits
}

// outdated reports whether setup has to run (again) for a tree.
func (m *Manager) outdated(p preparation, tree gitcore.OID) (bool, error) {
	if p.For == "" || p.SetupID != m.SetupID {
		return true, nil
	}
	changes, err := m.repo.DiffTrees(p.For, tree)
	if errors.Is(err, gitcore.ErrMissing) {
		return true, nil
	}
	return slices.ContainsFunc(changes, func(change gitcore.Change) bool {
		return change.New.Mode == gitcore.ModeSubmodule || declaresDependencies(path.Base(change.Path))
	}), err
}

func declaresDependencies(name string) bool {
	switch name {
	case "go.mod", "go.sum", "go.work", "go.work.sum", "package.json", "npm-shrinkwrap.json", "pyproject.toml",
		"Package.resolved", "pom.xml", "build.gradle", "build.gradle.kts":
		return true
	}
	return strings.Contains(strings.ToLower(name), "lock") && !isSourceFile(name) ||
		strings.HasPrefix(name, "requirements") && strings.HasSuffix(name, ".txt")
}

// isSourceFile tells clock.go from yarn.lock and pnpm-lock.yaml.
func isSourceFile(name string) bool {
	return !slices.Contains([]string{"", ".lock", ".lockb", ".lockfile", ".json", ".yaml", ".yml", ".toml", ".hcl", ".txt"}, path.Ext(name))
}

// Prepared reports whether an earlier Prepare still holds.
func (t *Task) Prepared() (bool, error) {
	outdated, err := t.manager.outdated(t.state.Preparation, t.Base.Tree)
	return !outdated, err
}

// Prepare makes the worktree able to build (GIT-001). What setup makes is
// remembered and never becomes part of the work.
func (t *Task) Prepare(ctx context.Context, setup Action) (err error) {
	m, p := t.manager, &t.state.Preparation
	if p.Included, err = m.furnish(t.checkout); err != nil {
		return err
	}
	if m.SetupID != "" {
		if err := t.runSetup(ctx, setup); err != nil {
			return err
		}
	}
	p.For, p.SetupID = t.Base.Tree, m.SetupID
	return t.save()
}

func (t *Task) runSetup(ctx context.Context, setup Action) (err error) {
	p := &t.state.Preparation
	if p.Before == "" || !t.intact(p.Before) {
		work, err := t.Capture()
		if err != nil {
			return err
		}
		p.Before = work.Tree
		if err := t.save(); err != nil {
			return err
		}
	}
	setupErr := runShadowed(ctx, t.checkout, setup)
	after, status, err := t.snapshot()
	if err != nil {
		return err
	}
	if p.Made, err = t.manager.repo.DiffTrees(p.Before, after); err != nil {
		return err
	}
	inSubmodules, err := changedSubmodules(t.checkout)
	p.Before, p.Nested = "", append(status.Nested, inSubmodules...)
	return errors.Join(setupErr, err, t.save())
}

// runShadowed lets a hook installer inside setup succeed without effect.
func runShadowed(ctx context.Context, c gitcore.Checkout, action Action) error {
	shadow, err := c.Shadow()
	if err != nil {
		return err
	}
	return errors.Join(action(ctx, Site{Dir: c.Dir, Shadow: shadow.Dir}), shadow.Close())
}

// furnish brings in the submodules and the included files, and lists the latter.
func (m *Manager) furnish(c gitcore.Checkout) ([]string, error) {
	if err := c.UpdateSubmodules(m.repo.Here()); err != nil {
		return nil, fmt.Errorf("check out the submodules: %w", err)
	}
	included, err := m.included()
	if err != nil || len(included) == 0 {
		return nil, err
	}
	root, err := os.OpenRoot(c.Dir) // a symlink in the worktree must not lead a copy out of it
	if err != nil {
		return nil, err
	}
	defer root.Close()
	for _, name := range included {
		if err := copyInto(root, m.repo.Root, name); err != nil {
			return nil, fmt.Errorf("copy %s, which %s names: %w", name, IncludeFile, err)
		}
	}
	return included, nil
}

func (m *Manager) listIncluded() ([]string, error) {
	patterns := filepath.Join(m.repo.Root, IncludeFile)
	if m.repo.Root == "" || !gitcore.Exists(patterns) {
		return nil, nil
	}
	names, err := m.repo.Here().UntrackedMatching(patterns)
	slices.Sort(names)
	return names, err
}

// copyInto copies a file's content, also through a symlink, unless the
// worktree has that path already.
func copyInto(root *os.Root, from, name string) error {
	if _, err := root.Lstat(name); err == nil {
		return nil
	}
	if err := root.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	source := filepath.Join(from, name)
	info, err := os.Stat(source)
	if err != nil || !info.Mode().IsRegular() {
		if link, err := os.Readlink(source); err == nil {
			return root.Symlink(link, name)
		}
		return nil // gone since it was listed, or a socket or the like
	}
	in, err := os.Open(source)
	if err != nil {
		return err
	}
	defer in.Close()
	out, err := root.OpenFile(name, os.O_CREATE|os.O_EXCL|os.O_WRONLY, info.Mode().Perm())
	if err != nil {
		return err
	}
	_, err = io.Copy(out, in)
	if err = errors.Join(err, out.Close()); err != nil {
		_ = root.Remove(name)
	}
	return err
}
