package worktree

import (
	"errors"
	"path/filepath"
	"slices"

	"sdj/gitcore"
)

// InPlaceError means that what an agent did in the user's checkout cannot be taken over.
type InPlaceError struct {
	Mixed []string // files that both have changed; without any, HEAD moved
}

func (e *InPlaceError) Error() string {
	if e.Mixed == nil {
		return "GIT-004: HEAD of your checkout moved while the agent ran there; see `git reflog`"
	}
	return "GIT-001: the agent edited " + List(e.Mixed) + ", where your checkout already differed from the target or which lies " +
		"in a submodule; all of its edits are in your checkout, to commit or drop by hand"
}

// InPlace runs an agent in the user's own checkout and copies what it changed
// there to the task's worktree, where the change is guarded, verified and
// committed apart from the user's.
func (t *Task) InPlace(run func() error) error {
	repo := t.manager.repo
	head := func() string {
		branch, _ := repo.Here().Branch() // a HEAD that cannot be read differs too
		id, _ := repo.Resolve("HEAD")
		return branch + " " + string(id)
	}
	headBefore := head()
	index := t.path("sdj-user-index")
	if err := gitcore.CopyIndex(filepath.Join(repo.GitDir, realIndex), index); err != nil {
		return err
	}
	user := repo.Here().WithIndex(index)
	before, was, err := snapshot(user, nil)
	if err != nil {
		return err
	}
	inSubmodules, err := changedSubmodules(user)
	var theirs byproducts // the user's ignored files stay theirs if the agent rewrites .gitignore
	if err := errors.Join(err, theirs.add(t.checkout, was.Ignored)); err != nil {
		return err
	}
	runErr := run()
	if head() != headBefore {
		return &InPlaceError{}
	}
	after, _, err := snapshot(user, func(path string) bool { return theirs.has(user.Dir, path) })
	if err != nil {
		return err
	}
	nested, err := changedSubmodules(user)
	if nested = without(nested, inSubmodules); len(nested) > 0 {
		return &InPlaceError{Mixed: nested}
	}
	return errors.Join(runErr, err, t.copyFromUser(before, after, was.Staged))
}

// InPlaceAdvice explains a failed check of in-place work by the ignored files
// that only the user's checkout has. It is "" if there are none.
func (t *Task) InPlaceAdvice() string {
	if len(t.state.InPlace) == 0 {
		return ""
	}
	status, _ := t.manager.repo.Here().Status() // advice is optional
	lacking := slices.DeleteFunc(status.Ignored, func(path string) bool { return gitcore.Exists(filepath.Join(t.Dir, path)) })
	if len(lacking) == 0 {
		return ""
	}
	return "The checks ran on a clean copy, without your ignored " + List(lacking) + ". If they need any of that, name it in " +
		IncludeFile + " or make it in `setup`, then run `git sdj land " + t.id + "`."
}

func (t *Task) copyFromUser(before, after gitcore.OID, staged []string) error {
	repo := t.manager.repo
	work, err := t.Capture()
	if err != nil {
		return err
	}
	byAgent, agentErr := repo.DiffTrees(before, after)
	byUser, userErr := repo.DiffTrees(t.Base.Tree, before)
	if err := errors.Join(agentErr, userErr); err != nil {
		return err
	}
	theirs := append(gitcore.Paths(subtract(byUser, t.state.InPlace)), without(staged, gitcore.Paths(t.state.InPlace))...)
	byAgent = slices.DeleteFunc(byAgent, func(change gitcore.Change) bool { return t.isIncluded(change.Path) })
	mixed := overlap(gitcore.Paths(byAgent), theirs)
	if len(mixed) > 0 {
		return &InPlaceError{Mixed: mixed}
	}
	latest := outcomesOf(byAgent)
	t.state.InPlace = append(slices.DeleteFunc(t.state.InPlace, func(change gitcore.Change) bool {
		_, again := latest[change.Path]
		return again
	}), byAgent...)
	return errors.Join(t.save(), t.apply(work, byAgent))
}

// MadeInPlace lists the changes of which the user's checkout holds a copy.
func (t *Task) MadeInPlace() []gitcore.Change { return t.state.InPlace }

// adoptCopies stages those of an in-place task's changes that the checkout
// still holds, so that they do not stand in the way of their own landing. It
// returns the tree that the checkout then has.
func adoptCopies(repo *gitcore.Repo, c gitcore.Checkout, tip gitcore.OID, copies []gitcore.Change) (gitcore.OID, error) {
	if len(copies) == 0 {
		return tip, nil
	}
	index := repo.StateDir("in-place-index")
	if err := gitcore.CopyIndex(filepath.Join(c.GitDir, realIndex), index); err != nil {
		return "", err
	}
	files, _, err := snapshot(c.WithIndex(index), nil)
	if err != nil {
		return "", err
	}
	local, err := repo.DiffTrees(tip, files)
	if err != nil {
		return "", err
	}
	held := subtract(local, subtract(local, copies))
	var status gitcore.Status
	for _, change := range held {
		if change.New.ID == "" {
			status.Deleted = append(status.Deleted, change.Path)
		} else {
			status.Changed = append(status.Changed, change.Path)
		}
	}
	if err := c.Stage(status); err != nil {
		return "", err
	}
	return repo.EditTree(tip, held)
}
