package worktree

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"

	"sdj/gitcore"
)

// DirtyError means that the user's own work is in the way of a landing.
type DirtyError struct {
	Dir       string
	Files     []string
	Unmerged  []string // conflicts that no merge stands behind, as after `git stash pop`
	Operation string   // a merge, rebase or the like that is under way
	Lock      string   // a lock file of another git command
}

func (e *DirtyError) Error() string {
	if e.Lock != "" {
		return fmt.Sprintf("another git command holds %s; let it finish or, if none is running, delete that file", e.Lock)
	}
	if e.Unmerged != nil {
		return fmt.Sprintf("%s has unresolved conflicts in %s; resolve them and `git add` the files", e.Dir, List(e.Unmerged))
	}
	if e.Operation != "" {
		return fmt.Sprintf("a %s is under way in %s; finish or abort it", e.Operation, e.Dir)
	}
	return fmt.Sprintf("your uncommitted files in %s would be overwritten: %s; commit or move them", e.Dir, List(e.Files))
}

// surprising reports whether the disk has something where a change adds a
// file, or nothing where it modifies one.
func surprising(dir string, change gitcore.Change) bool {
	_, err := os.Lstat(filepath.Join(dir, change.Path))
	if change.Old.ID != "" {
		return err != nil && change.New.ID != ""
	}
	if err == nil {
		return true
	}
	for parent := path.Dir(change.Path); parent != "."; parent = path.Dir(parent) {
		if info, err := os.Lstat(filepath.Join(dir, parent)); err == nil && !info.IsDir() {
			return true
		}
	}
	return false
}

// inTheWay returns a *DirtyError if changes touch any staged, unstaged,
// untracked or ignored file of a checkout.
func inTheWay(c gitcore.Checkout, changes []gitcore.Change) error {
	status, err := c.Status()
	if err != nil {
		return err
	}
	if status.Unmerged != nil { // Git then changes no file at all
		return &DirtyError{Dir: c.Dir, Unmerged: status.Unmerged}
	}
	files := overlap(slices.Concat(status.Changed, status.Deleted, status.Staged, status.Nested), gitcore.Paths(changes))
	for _, change := range changes {
		// An ignored directory may take a new file, so long as it replaces nothing.
		if change.Old.ID == "" && surprising(c.Dir, change) && len(overlap([]string{change.Path}, status.Ignored)) > 0 {
			files = append(files, change.Path)
		}
	}
	if len(files) == 0 {
		return nil
	}
	slices.Sort(files)
	return &DirtyError{Dir: c.Dir, Files: slices.Compact(files)}
}

// Obstacle returns the *DirtyError that would stop a task's branch from landing now, or nil.
func (t Target) Obstacle(id string) error {
	c, err := t.checkout()
	if err != nil || c.Dir == "" {
		return err
	}
	task, taskErr := t.manager.find(id)
	tip, tipErr := t.Tip()
	if err := errors.Join(taskErr, tipErr); err != nil || task.Head.ID == "" {
		return err
	}
	if err := task.findBase(tip); err != nil {
		return err
	}
	if task.Stranded {
		return nil // the next try carries it over first
	}
	merge, err := t.merge(tip, task.Base.ID, task.Head)
	if err != nil || merge.Conflicted { // the queue will name the conflict
		return err
	}
	changes, err := t.manager.repo.DiffTrees(tip.Tree, merge.Tree)
	if err != nil {
		return err
	}
	return inTheWay(c, subtract(changes, task.state.InPlace))
}

// Busy returns a *DirtyError while the user is merging, rebasing or bisecting the target, or holds a lock.
func (t Target) Busy() error {
	_, err := t.checkout()
	return err
}
