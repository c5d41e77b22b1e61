package worktree

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sdj/gitcore"
)

// DirtyError means that the user's own work is in the way of a landing.
type DirtyError struct {
	Dir       string
	Files     []string
	Operation string // a merge, rebase or the like that is under way
}

func (e *DirtyError) Error() string {
	if e.Operation != "" {
		return fmt.Sprintf("a %s is under way in %s; finish or abort it", e.Operation, e.Dir)
	}
	return fmt.Sprintf("your uncommitted files in %s would be overwritten: %s; commit or move them", e.Dir, List(e.Files))
}

// List names a few paths and counts the rest.
func List(paths []string) string {
	const shown = 20
	if len(paths) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:shown], ", "), len(paths)-shown)
	}
	return strings.Join(paths, ", ")
}

// Target is the branch that tasks land on.
type Target struct {
	Name    string
	manager *Manager
}

// Target returns the branch of that name.
func (m *Manager) Target(name string) Target { return Target{Name: name, manager: m} }

// Tip is the branch's newest commit.
func (t Target) Tip() (gitcore.Commit, error) {
	tip, err := t.manager.repo.ReadCommit(gitcore.BranchRef(t.Name))
	if err == nil && tip.ID == "" {
		err = gitcore.Invalid("the target branch %s has no commits; make a first commit on it, or set `target` in .specdojo/exec-defaults.yaml", t.Name)
	}
	return tip, err
}

// checkout finds where the branch is checked out, if anywhere. It returns a
// *DirtyError while the user is merging, rebasing or bisecting it.
func (t Target) checkout() (found gitcore.Checkout, err error) {
	all, err := t.manager.repo.Worktrees()
	if err != nil {
		return found, err
	}
	for _, c := range all {
		if strings.HasPrefix(c.Dir, t.manager.home+"/") || !gitcore.Exists(c.Dir) {
			continue
		}
		operation, err := c.Operation(t.Name)
		if err != nil {
			return found, err
		}
		if operation != "" {
			return found, &DirtyError{Dir: c.Dir, Operation: operation}
		}
		if branch, err := c.Branch(); err != nil {
			return found, err
		} else if branch == t.Name && found.Dir == "" {
			found = c
		}
	}
	return found, nil
}

// move fast-forwards the branch, with its files where it is checked out.
func (t Target) move(from, to gitcore.Commit, copies []gitcore.Change) error {
	repo := t.manager.repo
	c, err := t.checkout()
	if err != nil {
		return err
	}
	if c.Dir == "" {
		return repo.UpdateRefs(gitcore.RefUpdate{Name: gitcore.BranchRef(t.Name), Old: from.ID, New: to.ID})
	}
	files, err := adoptCopies(repo, c, from.Tree, copies)
	if err != nil {
		return err
	}
	changes, err := repo.DiffTrees(files, to.Tree)
	if err != nil {
		return err
	}
	// Git would overwrite an ignored file or bring back a deleted one without a word.
	if slices.ContainsFunc(changes, func(change gitcore.Change) bool { return surprising(c.Dir, change) }) {
		if err := inTheWay(c, changes); err != nil {
			return t.unlessMoved(from, err)
		}
	}
	err = c.Advance(t.Name, from.ID, to.ID, files)
	if errors.Is(err, gitcore.ErrFilesInTheWay) {
		if named := inTheWay(c, changes); named != nil {
			return named
		}
		return gitcore.ErrRefMoved // the user's files changed under our eyes: look again
	}
	return err
}

func (t Target) unlessMoved(from gitcore.Commit, err error) error {
	if tip, tipErr := t.Tip(); tipErr == nil && tip.ID != from.ID {
		return gitcore.ErrRefMoved
	}
	return err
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
	changes, err := t.manager.repo.DiffTrees(task.Base.Tree, task.Head.Tree)
	if err != nil {
		return err
	}
	return inTheWay(c, subtract(changes, task.state.InPlace))
}

// overlap lists the paths that equal, contain or lie below one of others.
func overlap(paths, others []string) []string {
	const exact, parent = 1, 2
	known := map[string]int{}
	for _, other := range others {
		other = strings.TrimSuffix(other, "/")
		known[other] |= exact
		for dir := path.Dir(other); dir != "."; dir = path.Dir(dir) {
			known[dir] |= parent
		}
	}
	return slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if known[dir]&exact != 0 {
				return false
			}
		}
		return known[name] == 0
	})
}
