package worktree

import (
	"context"
	"errors"
	"path"
	"slices"
	"strings"
	"unicode"

	"sdj/gitcore"
)

// preparation is what was done to make a worktree build.
type preparation struct {
	For      gitcore.OID      `json:"for,omitempty"` // the tree that it was done for
	SetupID  string           `json:"setup,omitempty"`
	Included stamps           `json:"included,omitempty"`
	Made     []gitcore.Change `json:"made,omitempty"` // by setup, and not ignored
	Nested   []string         `json:"nested,omitempty"`
	// Before is the files when a setup began that has not ended yet.
	Before        gitcore.OID `json:"before,omitempty"`
	IgnoredBefore []string    `json:"ignored_before,omitempty"`
	NestedBefore  []string    `json:"nested_before,omitempty"`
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
		return change.New.Mode == gitcore.ModeSubmodule || change.Old.Mode == gitcore.ModeSubmodule ||
			IsDependencyFile(path.Base(change.Path))
	}), err
}

// IsDependencyFile reports whether a file declares or locks dependencies.
func IsDependencyFile(name string) bool {
	switch name {
	case "go.mod", "go.sum", "go.work", "go.work.sum", "package.json", "npm-shrinkwrap.json", "pyproject.toml",
		"Package.resolved", "pom.xml", "build.gradle", "build.gradle.kts", "Gemfile", "Pipfile", "Cargo.toml", "setup.py", "setup.cfg":
		return true
	}
	return namesLock(name) && !isSourceFile(name) ||
		strings.HasPrefix(name, "requirements") && strings.HasSuffix(name, ".txt")
}

// namesLock tells package-lock.json from blocks.json.
func namesLock(name string) bool {
	words := strings.FieldsFunc(strings.ToLower(name), func(r rune) bool { return !unicode.IsLetter(r) })
	return slices.ContainsFunc(words, func(word string) bool { return strings.HasPrefix(word, "lock") || word == "pylock" })
}

// isSourceFile tells lock.go from yarn.lock and pnpm-lock.yaml.
func isSourceFile(name string) bool {
	return !slices.Contains([]string{"", ".lock", ".lockb", ".lockfile", ".json", ".yaml", ".yml", ".toml", ".hcl", ".txt"}, path.Ext(name))
}

// Prepared reports whether an earlier Prepare still holds.
func (t *Task) Prepared() (bool, error) {
	included, err := t.manager.included()
	if err != nil || len(included.newerThan(t.state.Preparation.Included)) > 0 {
		return false, err
	}
	_, outdated, err := t.needsSetup()
	return !outdated, err
}

// needsSetup looks at the files as they are, since the agent may change a lock file too.
func (t *Task) needsSetup() (work Work, outdated bool, err error) {
	p := t.state.Preparation
	work.Tree = t.Base.Tree
	if p.For == "" && t.Fresh {
		return work, true, nil
	}
	if t.manager.SetupID != "" {
		if work, err = t.Capture(); err != nil {
			return work, false, err
		}
	}
	outdated, err = t.manager.outdated(p, work.Tree)
	return work, outdated, err
}

// Prepare makes the worktree able to build (GIT-001). What setup makes is
// remembered and never becomes part of the work.
func (t *Task) Prepare(ctx context.Context, setup Action) error {
	m, p := t.manager, &t.state.Preparation
	if err := t.include(); err != nil {
		return err
	}
	work, outdated, err := t.needsSetup()
	if err != nil || !outdated {
		return err
	}
	if err := m.updateSubmodules(t.checkout); err != nil {
		return err
	}
	if p.For = ""; m.SetupID != "" {
		if err := t.runSetup(ctx, setup); err != nil {
			return err
		}
	}
	p.For, p.SetupID = work.Tree, m.SetupID
	return t.save()
}

func (t *Task) runSetup(ctx context.Context, setup Action) (err error) {
	p := &t.state.Preparation
	if p.Before != "" {
		if err := t.findTree(p.Before); errors.Is(err, gitcore.ErrMissing) { // a gc has pruned it
			p.Before = ""
		} else if err != nil {
			return err
		}
	}
	if p.Before == "" {
		work, err := t.Capture()
		if err != nil {
			return err
		}
		p.Before, p.IgnoredBefore, p.NestedBefore = work.Tree, work.ignored, work.Nested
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
	err = t.disown(status, p.IgnoredBefore, p.NestedBefore)
	p.Before, p.IgnoredBefore, p.NestedBefore = "", nil, nil
	return errors.Join(setupErr, err, t.save())
}

// runShadowed lets a hook installer inside setup install for this worktree alone.
func runShadowed(ctx context.Context, c gitcore.Checkout, action Action) error {
	if err := c.ForgetOwnHooks(); err != nil {
		return err
	}
	shadow, err := c.Shadow()
	if err != nil {
		return err
	}
	return errors.Join(action(ctx, Site{Dir: c.Dir, Shadow: shadow.Dir}), shadow.KeepHooks(), shadow.Close())
}

// SubmoduleError means that a submodule cannot be checked out.
type SubmoduleError struct{ Err error }

func (e *SubmoduleError) Error() string {
	return "GIT-001: a submodule cannot be checked out; push its commit, or try `git submodule update --init --recursive` in your checkout: " + e.Err.Error()
}

func (m *Manager) updateSubmodules(c gitcore.Checkout) error {
	if err := c.UpdateSubmodules(m.repo.Here()); err != nil {
		return &CheckError{&SubmoduleError{err}}
	}
	return nil
}
