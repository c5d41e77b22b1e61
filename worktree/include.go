package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"sdj/gitcore"
)

// IncludeFile names, in .gitignore syntax, the untracked files that every new
// worktree needs a copy of.
const IncludeFile = ".worktreeinclude"

const maxIncludeFile = 64 << 10

func includePatterns(root string) (patterns []string, err error) {
	data, err := os.ReadFile(filepath.Join(root, IncludeFile))
	if root == "" || errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err == nil {
		data, _, err = transform.Bytes(unicode.BOMOverride(transform.Nop), data)
	}
	switch text := string(data); {
	case err != nil:
		return nil, gitcore.Invalid("read %s: %v", IncludeFile, err)
	case len(text) > maxIncludeFile:
		return nil, gitcore.Invalid("%s is larger than %d KiB; name directories, not each file", IncludeFile, maxIncludeFile>>10)
	case strings.Contains(text, "\x00"):
		return nil, gitcore.Invalid("%s holds NUL bytes; save it as UTF-8", IncludeFile)
	}
	for _, line := range strings.FieldsFunc(string(data), func(r rune) bool { return r == '\n' || r == '\r' }) {
		if line = strings.TrimSpace(line); line != "" && line[0] != '#' {
			patterns = append(patterns, strings.TrimPrefix(line, "./"))
		}
	}
	return patterns, nil
}

func (m *Manager) listIncluded() (stamps, error) {
	patterns, err := includePatterns(m.repo.Root)
	if err != nil || len(patterns) == 0 {
		return nil, err
	}
	names, err := m.repo.Here().UntrackedMatching(patterns)
	included := stamps{}
	for _, name := range names {
		included[name] = "unreadable"
		if info, err := os.Stat(filepath.Join(m.repo.Root, name)); err == nil {
			included[name] = stampOf(info)
		}
	}
	return included, err
}

func (t *Task) isIncluded(name string) bool {
	_, included := t.state.Preparation.Included[name]
	return included
}

// include copies the files that are new or that the user has changed. Their
// names are saved first and never dropped, so that no copy passes for work.
func (t *Task) include() error {
	included, err := t.manager.included()
	p := &t.state.Preparation
	due := included.newerThan(p.Included)
	if err != nil || len(due) == 0 {
		return err
	}
	if p.Included == nil {
		p.Included = stamps{}
	}
	for _, name := range due {
		p.Included[name] = ""
	}
	if err := t.save(); err != nil {
		return err
	}
	if err := t.manager.copyIncluded(t.checkout, due); err != nil {
		return err
	}
	maps.Copy(p.Included, included)
	return t.save()
}

// copyIncluded leaves out what is untracked for the user but tracked in the worktree.
func (m *Manager) copyIncluded(c gitcore.Checkout, names []string) error {
	if len(names) == 0 {
		return nil
	}
	tracked, err := c.WithIndex(filepath.Join(c.GitDir, headIndex)).Indexed()
	if err != nil {
		return err
	}
	root, err := os.OpenRoot(c.Dir) // a symlink in the worktree must not lead a copy out of it
	if err != nil {
		return err
	}
	defer root.Close()
	included, _ := m.included()               // the names came from it
	present := func(name, link string) bool { // in the worktree too
		to := filepath.Join(filepath.Dir(name), link)
		return !filepath.IsAbs(link) && (tracked[to] != "" || included[to] != "")
	}
	for _, name := range names {
		if tracked[name] != "" || strings.HasSuffix(name, "/") { // the latter is another repository
			continue
		}
		if err := copyInto(root, m.repo.Root, name, present); err != nil {
			return fmt.Errorf("copy %s, which %s names: %w", name, IncludeFile, err)
		}
	}
	return nil
}

// Included reports whether new worktrees get a copy of a file of the user's.
func (m *Manager) Included() (func(name string) bool, error) {
	included, err := m.included()
	return func(name string) bool { return included[path.Clean(name)] != "" }, err
}
