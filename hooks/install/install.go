// Package install adds the guard to the settings of agent CLIs, and the staged
// check to lefthook's, and takes them out again.
package install

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"

	"sdj/gitcore"
)

// Action is what happened to a file.
type Action string

// The actions.
const (
	Created   Action = "created"
	Updated   Action = "updated"
	Removed   Action = "removed"
	Unchanged Action = "unchanged"
)

// Change is the outcome for one file.
type Change struct {
	For    string `json:"for"`
	Path   string `json:"path"`
	Action Action `json:"action"`
	Next   string `json:"next,omitempty"` // what is left for the user to do
}

// part is one file. Its functions map text to text, and "" is no file.
type part struct {
	owner, path string
	add, remove func(string) (string, error)
	// unmarked means that our edit looks like the user's own, so only a receipt tells.
	unmarked bool
	next     func(text string) string
}

// Install sets up Claude Code, lefthook, the CLIs that are named and those that
// the repository has settings for. If a file cannot be read, none is written.
func Install(repo *gitcore.Repo, named []string) ([]Change, error) {
	var parts []part
	for _, c := range clis(repo.Root) {
		if c.name == "claude" || slices.Contains(named, c.name) || c.configuredIn(repo.Root) {
			parts = append(parts, c.parts...)
		}
	}
	return apply(repo, append(parts, lefthookPart(repo.Root), excludePart(repo)), (*edit).install)
}

// Uninstall undoes Install. A file that nobody has changed since gets its old bytes back.
func Uninstall(repo *gitcore.Repo) ([]Change, error) {
	var parts []part
	for _, c := range clis(repo.Root) {
		parts = append(parts, c.parts...)
	}
	changes, err := apply(repo, slices.Concat(parts, lefthookParts(repo.Root), []part{excludePart(repo)}), (*edit).uninstall)
	return slices.DeleteFunc(changes, func(c Change) bool { return c.Action == Unchanged && c.Next == "" }), err
}

// Installed names the CLIs whose settings in a checkout call the guard.
func Installed(root string) (names []string) {
	for _, c := range clis(root) {
		p := c.parts[0]
		if old, err := readFile(filepath.Join(root, p.path)); err == nil && old != nil {
			if added, err := transform(old, p.add); err == nil && same(old, added) {
				names = append(names, c.name)
			}
		}
	}
	return names
}

// edit is a part on its way from old to new. A nil content is no file.
type edit struct {
	part
	file     string
	old, new []byte
	advice   string
}

func apply(repo *gitcore.Repo, parts []part, decide func(*edit, receipts) error) ([]Change, error) {
	if repo.Root == "" {
		return nil, gitcore.Invalid("a bare repository has no place for hook settings; run this in a checkout")
	}
	kept := readReceipts(repo)
	var edits []*edit
	for _, p := range parts {
		e, err := open(repo, p)
		if err == nil {
			err = decide(e, kept)
		}
		if err != nil {
			return nil, gitcore.Invalid("%s: %w; nothing was written", p.path, err)
		}
		edits = append(edits, e)
	}
	if err := writeAll(edits); err != nil {
		return nil, err
	}
	changes := make([]Change, len(edits))
	for i, e := range edits {
		changes[i] = Change{For: e.owner, Path: e.path, Action: e.action(), Next: e.advice}
	}
	return changes, kept.save(repo)
}

func (e *edit) install(kept receipts) (err error) {
	if e.new, err = transform(e.old, e.add); err != nil {
		return err
	}
	if !same(e.old, e.new) {
		kept[e.path] = receipt{Before: e.old, After: e.new}
	}
	if e.next != nil {
		e.advice = e.next(string(e.new))
	}
	return nil
}

func (e *edit) uninstall(kept receipts) (err error) {
	r, known := kept[e.path]
	delete(kept, e.path)
	e.new = e.old
	restored := known && same(e.old, r.After)
	if restored {
		e.new = r.Before
	}
	if e.new == nil || e.unmarked && (restored || !known) {
		return nil
	}
	e.new, err = transform(e.new, e.remove)
	return err
}

func (e *edit) action() Action {
	switch {
	case same(e.old, e.new):
		return Unchanged
	case e.old == nil:
		return Created
	case e.new == nil:
		return Removed
	}
	return Updated
}

// writeAll puts back what it has written if one file fails.
func writeAll(edits []*edit) error {
	for i, e := range edits {
		if same(e.old, e.new) {
			continue
		}
		if err := writeFile(e.file, e.new); err != nil {
			for _, done := range edits[:i] {
				if !same(done.old, done.new) {
					err = cmp.Or(writeFile(done.file, done.old), err)
				}
			}
			return err
		}
	}
	for _, e := range edits {
		if e.action() == Removed {
			pruneParents(e)
		}
	}
	return nil
}

// pruneParents removes the directories that held nothing else.
func pruneParents(e *edit) {
	file := e.file
	for dir := filepath.Dir(e.path); dir != "." && e.owner != "git"; dir = filepath.Dir(dir) {
		if file = filepath.Dir(file); os.Remove(file) != nil {
			return
		}
	}
}
