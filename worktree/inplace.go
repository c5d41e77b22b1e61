package worktree

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"time"

	"sdj/gitcore"
)

// InPlaceError means that what an agent did in the user's checkout cannot be taken over.
type InPlaceError struct {
	Mixed []string // files that both have changed; without any, HEAD moved
	Saved string   // the directory that holds the user's files as they were, if any
}

func (e *InPlaceError) Error() string {
	text := "GIT-004: HEAD of your checkout moved while the agent ran there; see `git reflog`"
	if e.Mixed != nil {
		text = "GIT-001: the agent edited " + List(e.Mixed) + ", where your checkout already differed from the target or which lies " +
			"in a submodule; all of its edits are in your checkout, to commit or drop by hand"
	}
	if e.Saved != "" {
		text += ". Your own versions are in " + e.Saved
	}
	return text
}

// visit is the user's checkout as it was when an agent began there.
type visit struct {
	frozen
	Root       string     `json:"root"`
	Head       string     `json:"head"`
	Changed    []string   `json:"changed,omitempty"`
	Staged     []string   `json:"staged,omitempty"`
	Submodules []string   `json:"submodules,omitempty"` // the changed files in them
	Ignored    byproducts `json:"ignored,omitzero"`     // they stay the user's if the agent rewrites .gitignore
}

// SavedDir, in the state directory, holds copies of files that an agent overwrote in the user's checkout.
const SavedDir = "in-place"

// userIndex is our own index of the user's checkout.
const userIndex = "sdj-user-index"

func (t *Task) user() gitcore.Checkout { return t.manager.repo.Here().WithIndex(t.path(userIndex)) }

func (m *Manager) userHead() string {
	branch, _ := m.repo.Here().Branch() // a HEAD that cannot be read differs too
	id, _ := m.repo.Resolve("HEAD")
	return branch + " " + string(id)
}

// InPlace runs an agent in the user's own checkout and copies what it changed
// there to the task's worktree, where the change is guarded, verified and
// committed apart from the user's.
func (t *Task) InPlace(run func() error) error {
	repo := t.manager.repo
	v := visit{Root: repo.Root, Head: t.manager.userHead()}
	if err := gitcore.CopyIndex(filepath.Join(repo.GitDir, realIndex), t.path(userIndex)); err != nil {
		return err
	}
	files, was, err := snapshot(t.user(), nil)
	if err != nil {
		return err
	}
	v.frozen, v.Changed, v.Staged = frozen{files, time.Now()}, was.Changed, was.Staged
	v.Submodules, err = changedSubmodules(t.user())
	if err := errors.Join(err, v.Ignored.add(t.checkout, was.Ignored)); err != nil {
		return err
	}
	t.state.Visit = &v
	if err := t.save(); err != nil {
		return err
	}
	stop := t.pulse().Beat()
	runErr := run()
	stop()
	if t.manager.userHead() != v.Head {
		return errors.Join(t.refuseVisit(nil, v.Changed), t.endVisit())
	}
	return errors.Join(t.takeOver(func(string) bool { return false }), runErr)
}

// FinishInPlace takes over what an agent had done in the user's checkout when the runner died.
func (t *Task) FinishInPlace() error {
	v := t.state.Visit
	if v == nil {
		return nil
	}
	err := t.findTree(v.Files)
	if errors.Is(err, gitcore.ErrMissing) || v.Root != t.manager.repo.Root || v.Head != t.manager.userHead() {
		return t.endVisit() // too much has happened to tell its edits from the user's
	} else if err != nil {
		return err
	}
	return t.takeOver(t.pulse().AfterDeath(v.Since, v.Root))
}

func (t *Task) endVisit() error {
	t.state.Visit = nil
	return t.save()
}

// takeOver copies what has changed since the visit began, but for the files that are the user's doing.
func (t *Task) takeOver(byUser func(path string) bool) error {
	v, user := t.state.Visit, t.user()
	status, err := statusWithout(user, func(path string) bool { return v.Ignored.has(user.Dir, path) })
	if err != nil {
		return err
	}
	after, err := stageExcept(user, status, byUser)
	nested, nestedErr := changedSubmodules(user)
	if err := errors.Join(err, nestedErr); err != nil {
		return err
	}
	if nested = without(nested, v.Submodules); len(nested) > 0 {
		err = t.refuseVisit(nested, v.Changed)
	} else {
		err = t.copyFromUser(v.Files, after, v.Staged)
	}
	if _, refused := errors.AsType[*InPlaceError](err); err != nil && !refused {
		return err
	}
	return errors.Join(err, t.endVisit())
}

// refuseVisit saves those of the user's files that the agent may have overwritten.
func (t *Task) refuseVisit(mixed, atRisk []string) error {
	v := t.state.Visit
	if atRisk = overlap(v.Changed, atRisk); len(atRisk) == 0 {
		return &InPlaceError{Mixed: mixed}
	}
	dir := t.manager.repo.StateDir(SavedDir, t.manager.Project, t.id, v.Files.Short())
	err := t.user().LoadIndex(v.Files)
	if err == nil {
		err = t.user().Export(atRisk, dir)
	}
	if err != nil {
		return fmt.Errorf("save your files from tree %s: %w", v.Files, err)
	}
	return &InPlaceError{Mixed: mixed, Saved: dir}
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
		return t.refuseVisit(mixed, mixed)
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
