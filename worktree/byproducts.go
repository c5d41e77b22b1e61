package worktree

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sdj/gitcore"
)

// byproducts are ignored files that no agent made. They stay out of the work
// even if .gitignore stops naming them.
type byproducts struct {
	Paths []string  `json:"paths,omitempty"` // files and directories, sorted
	Until time.Time `json:"until"`           // what was written there later is the agent's
}

// add takes in more ignored paths, and all that has been written so far.
func (b *byproducts) add(c gitcore.Checkout, ignored []string) error {
	for _, name := range ignored {
		b.Paths = append(b.Paths, strings.TrimSuffix(name, "/"))
	}
	if b.Paths = slices.Compact(slices.Sorted(slices.Values(b.Paths))); len(b.Paths) == 0 {
		return nil
	}
	now, err := probe(c)
	if err == nil {
		b.Until = now.ModTime()
	}
	return err
}

func (b *byproducts) has(root, name string) bool {
	for dir := name; dir != "."; dir = path.Dir(dir) {
		if _, found := slices.BinarySearch(b.Paths, dir); found {
			info, err := os.Lstat(filepath.Join(root, name))
			return err == nil && !info.ModTime().After(b.Until)
		}
	}
	return false
}

// foreign reports whether an untracked file is no part of the task's work.
func (t *Task) foreign(name string) bool {
	return t.isIncluded(name) || t.state.Byproducts.has(t.Dir, name)
}

// disown notes the ignored files and the changes in other repositories that
// have appeared while no agent ran.
func (t *Task) disown(now gitcore.Status, ignoredBefore, nestedBefore []string) error {
	inSubmodules, err := changedSubmodules(t.checkout)
	if err != nil {
		return err
	}
	t.state.Preparation.Nested = without(slices.Concat(now.Nested, inSubmodules), nestedBefore)
	return t.state.Byproducts.add(t.checkout, without(now.Ignored, ignoredBefore))
}

// statusWithout counts foreign untracked files as ignored ones.
func statusWithout(c gitcore.Checkout, foreign func(path string) bool) (gitcore.Status, error) {
	status, err := c.Status()
	if foreign == nil {
		return status, err
	}
	hidden := slices.DeleteFunc(slices.Concat(status.Untracked, status.Nested), func(name string) bool { return !foreign(name) })
	status.Changed, status.Untracked = without(status.Changed, hidden), without(status.Untracked, hidden)
	status.Nested, status.Ignored = without(status.Nested, hidden), append(status.Ignored, hidden...)
	return status, err
}
