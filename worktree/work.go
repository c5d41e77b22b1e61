package worktree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sdj/gitcore"
)

// We read a worktree through indexes of our own, so that nothing an agent does
// to the real one can hide a change, and its `git diff` keeps working.
const (
	realIndex = "index"
	headIndex = "sdj-head-index" // the files of HEAD
	workIndex = "sdj-work-index" // the files at the last capture
)

// linkIndex copies an index for free: Git replaces the file and never edits it.
func linkIndex(from, to string) error {
	temp := to + ".link"
	_ = os.Remove(temp)
	if os.Link(from, temp) != nil { // the file system has no hard links
		return gitcore.CopyIndex(from, to)
	}
	defer os.Remove(temp) // renaming onto another link to the same file leaves both
	return os.Rename(temp, to)
}

// Work is a task's change at one moment.
type Work struct {
	Tree    gitcore.OID      // what would be committed
	Changes []gitcore.Change // how that differs from the task's base
	// Nested lists changes inside submodules or other repositories, which a
	// commit here cannot carry.
	Nested []string

	files   gitcore.OID // Tree plus what setup made
	ignored []string
	gc      gitcore.GCWatch // since before Tree was stored
}

func (t *Task) scratch() gitcore.Checkout { return t.checkout.WithIndex(t.path(workIndex)) }

// snapshot stores the files as a tree, starting from an index. It leaves out
// the ignored ones, and the untracked ones that are foreign to the work.
func snapshot(c gitcore.Checkout, foreign func(path string) bool) (gitcore.OID, gitcore.Status, error) {
	status, err := statusWithout(c, foreign)
	if err == nil {
		err = c.Stage(status)
	}
	if err != nil {
		return "", status, err
	}
	tree, err := c.WriteTree()
	return tree, status, err
}

func (t *Task) snapshot() (gitcore.OID, gitcore.Status, error) {
	if err := linkIndex(t.path(headIndex), t.path(workIndex)); err != nil {
		return "", gitcore.Status{}, err
	}
	return snapshot(t.scratch(), t.foreign)
}

// Capture reads the task's change: the files as they are now, less what setup
// made or .worktreeinclude brought.
func (t *Task) Capture() (Work, error) {
	gc := t.manager.repo.WatchGC()
	work, err := t.describe(t.snapshot())
	work.gc = gc
	return work, err
}

func (t *Task) describe(files gitcore.OID, status gitcore.Status, err error) (Work, error) {
	if err != nil {
		return Work{}, fmt.Errorf("read the worktree of %s: %w", t.id, err)
	}
	work, err := t.workOf(files)
	if err != nil {
		return Work{}, err
	}
	inSubmodules, err := changedSubmodules(t.checkout)
	work.ignored = status.Ignored
	work.Nested = append(without(status.Nested, t.state.Preparation.Nested), without(inSubmodules, t.state.Preparation.Nested)...)
	return work, err
}

func without(list, drop []string) []string {
	sorted := slices.Sorted(slices.Values(drop))
	return slices.DeleteFunc(slices.Clone(list), func(item string) bool {
		_, found := slices.BinarySearch(sorted, item)
		return found
	})
}

func (t *Task) workOf(files gitcore.OID) (Work, error) {
	repo := t.manager.repo
	changes, err := repo.DiffTrees(t.Base.Tree, files)
	if err != nil {
		return Work{}, err
	}
	if undo := t.state.Preparation.undo(changes); len(undo) > 0 {
		tree, err := repo.EditTree(files, undo)
		if err != nil {
			return Work{}, err
		}
		changes, err = repo.DiffTrees(t.Base.Tree, tree)
		return Work{Tree: tree, Changes: changes, files: files}, err
	}
	return Work{Tree: files, Changes: changes, files: files}, nil
}

func changedSubmodules(c gitcore.Checkout) ([]string, error) {
	modules, err := c.Submodules()
	var changed []string
	for _, module := range modules {
		inner := c.Inside(module)
		if !gitcore.Exists(inner.GitDir) || !gitcore.Exists(inner.Dir) {
			continue
		}
		status, statusErr := inner.Status()
		deeper, deeperErr := changedSubmodules(inner)
		err = errors.Join(err, statusErr, deeperErr)
		for _, path := range slices.Concat(status.Changed, status.Deleted, status.Staged, status.Nested, deeper) {
			changed = append(changed, filepath.Join(module.Path, path))
		}
	}
	return changed, err
}

// Novel is the part of the work that the target does not have already.
func (t *Task) Novel(work Work, target gitcore.Commit) ([]gitcore.Change, error) {
	theirs, err := t.manager.repo.DiffTrees(t.Base.Tree, target.Tree)
	return subtract(work.Changes, theirs), err
}

// subtract leaves out each change that has the same outcome as one in other.
func subtract(changes, other []gitcore.Change) []gitcore.Change {
	outcomes := outcomesOf(other)
	return slices.DeleteFunc(slices.Clone(changes), func(change gitcore.Change) bool {
		entry, found := outcomes[change.Path]
		return found && entry == change.New
	})
}

func outcomesOf(changes []gitcore.Change) map[string]gitcore.Entry {
	outcomes := make(map[string]gitcore.Entry, len(changes))
	for _, change := range changes {
		outcomes[change.Path] = change.New
	}
	return outcomes
}

// Pure reports whether the worktree holds exactly work's tree and was set up
// for it, so that a check passed here has been passed by that tree.
func (t *Task) Pure(work Work) (bool, error) {
	if len(work.ignored) > 0 || work.files != work.Tree || t.manager.SetupID != "" || gitcore.Exists(t.path("modules")) {
		return false, nil
	}
	extra, err := t.scratch().Unindexed()
	return len(extra) == 0, err
}

// Leftovers are files in a worktree that will not land.
type Leftovers struct {
	Ignored []string
	Undone  []string // changed by what Preserve ran, and put back
	BySetup []string
}

// Preserve runs something that may change files, such as the checks, and then
// puts the work back as it was.
func (t *Task) Preserve(work Work, run func() error) (Leftovers, error) {
	t.state.Frozen = work.files
	if err := t.save(); err != nil {
		return Leftovers{}, err
	}
	runErr := run()
	status, err := t.restore(work.files)
	if err == nil {
		err = errors.Join(t.disown(status, work.ignored, work.Nested), t.save())
	}
	left := Leftovers{status.Ignored, append(status.Changed, status.Deleted...), gitcore.Paths(t.state.Preparation.Made)}
	return left, errors.Join(runErr, err)
}

// restore makes the files that are not ignored hold a tree.
func (t *Task) restore(files gitcore.OID) (gitcore.Status, error) {
	scratch := t.scratch()
	if err := t.state.Byproducts.add(t.checkout, nil); err != nil { // no agent has run since the capture
		return gitcore.Status{}, err
	}
	status, err := statusWithout(scratch, t.foreign)
	if err == nil && status.Dirty() {
		if err = scratch.Stage(status); err == nil {
			err = scratch.ResetFiles(files)
		}
	}
	if err != nil {
		return status, err
	}
	t.state.Frozen = ""
	return status, t.save()
}

// setFiles replaces the files of the last capture with another tree.
func (t *Task) setFiles(files gitcore.OID) error { return t.scratch().ResetFiles(files) }

// Thaw takes away what checks or hooks had made when a crash cut them short.
func (t *Task) Thaw() error {
	if t.state.Frozen == "" {
		return nil
	}
	// A `git gc` may have pruned the tree; then the files on disk are all there is.
	if t.scratch().LoadIndex(t.state.Frozen) == nil && t.intact(t.state.Frozen) {
		_, err := t.restore(t.state.Frozen)
		return err
	}
	t.state.Frozen = ""
	return t.save()
}

func (t *Task) intact(tree gitcore.OID) bool {
	changes, err := t.manager.repo.DiffTrees(t.Head.Tree, tree)
	for _, change := range changes {
		if err == nil && change.New.ID != "" && change.New.Mode != gitcore.ModeSubmodule {
			_, err = t.manager.repo.Read(string(change.New.ID))
		}
	}
	return err == nil
}

// Inspect reads a task's work without changing its worktree, even while an
// agent is busy there. from and to are empty when the task has no branch.
func (m *Manager) Inspect(id string, target gitcore.Commit) (from, to gitcore.OID, err error) {
	t, err := m.find(id)
	if err != nil || t.Head.ID == "" {
		return "", "", err
	}
	if err := t.findBase(target); err != nil {
		return "", "", err
	}
	if t.checkout.Dir == "" || isSpare(t.checkout) {
		return t.Base.Tree, t.Head.Tree, nil
	}
	work, err := t.peek()
	return t.Base.Tree, work.Tree, err
}

// peek is Capture without a write to the worktree's Git directory.
func (t *Task) peek() (Work, error) {
	temp, err := os.MkdirTemp("", "sdj-index-")
	if err != nil {
		return Work{}, err
	}
	defer os.RemoveAll(temp)
	scratch := t.checkout.WithIndex(filepath.Join(temp, "index"))
	if err := scratch.LoadIndex(t.tracked()...); err != nil {
		return Work{}, err
	}
	return t.describe(snapshot(scratch, t.foreign))
}
