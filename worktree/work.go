package worktree

import (
	"cmp"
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
	if err != nil {
		return "", status, err
	}
	tree, err := store(c, status)
	return tree, status, err
}

// store stages the files that status names, and writes the index as a tree.
func store(c gitcore.Checkout, status gitcore.Status) (gitcore.OID, error) {
	if err := c.Stage(status); err != nil {
		return "", err
	}
	return c.WriteTree()
}

// stageExcept stores the files as a tree, but leaves some as the index has them.
func stageExcept(c gitcore.Checkout, status gitcore.Status, leave func(path string) bool) (gitcore.OID, error) {
	return store(c, gitcore.Status{Changed: slices.DeleteFunc(status.Changed, leave), Deleted: slices.DeleteFunc(status.Deleted, leave)})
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
	if status.Unreadable != nil || gitcore.IsDenied(err) {
		return Work{}, gitcore.Refuse("GIT-002", "part of the work cannot be read (%s); run `chmod -R u+rwX %s`, then `git sdj land %s`",
			cmp.Or(List(status.Unreadable), fmt.Sprint(err)), gitcore.ShellWord(t.Dir), t.id)
	}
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

func (t *Task) workOf(files gitcore.OID) (Work, error) {
	repo := t.manager.repo
	changes, err := repo.DiffTrees(t.Base.Tree, files)
	if err != nil {
		return Work{}, err
	}
	undo, err := t.withoutSetup(changes)
	if err != nil {
		return Work{}, err
	}
	if len(undo) > 0 {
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

// ReadChanges calls visit with the content before and after each change that
// leaves a file. The slices are valid only during the call, and nil past gitcore.MaxObjectSize.
func ReadChanges(repo *gitcore.Repo, changes []gitcore.Change, visit func(change gitcore.Change, before, after []byte)) error {
	var names []string
	var files []gitcore.Change
	for _, change := range changes {
		if change.New.ID != "" && change.New.Mode != gitcore.ModeSubmodule {
			names = append(names, string(change.Old.ID), string(change.New.ID))
			files = append(files, change)
		}
	}
	var before []byte
	return repo.ReadMany(names, func(i int, object gitcore.Object) error {
		if i%2 == 0 {
			before = append(before[:0], object.Data...)
		} else {
			visit(files[i/2], before, object.Data)
		}
		return nil
	})
}

// apply makes changes to the files, which hold the captured work. Where setup had written, it has to run again.
func (t *Task) apply(work Work, changes []gitcore.Change) error {
	files, err := t.manager.repo.EditTree(work.files, changes)
	if err != nil {
		return err
	}
	if err := t.scratch().ResetFiles(files); err != nil {
		return err
	}
	p := &t.state.Preparation
	overwritten := overlap(gitcore.Paths(p.Made), gitcore.Paths(changes))
	if len(overwritten) == 0 {
		return nil
	}
	p.For, p.Made = "", slices.DeleteFunc(p.Made, func(file gitcore.Change) bool { return slices.Contains(overwritten, file.Path) })
	return t.save()
}
