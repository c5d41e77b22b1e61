package worktree

import (
	"errors"
	"time"

	"sdj/gitcore"
)

// frozen is the files as the agent left them, while checks, hooks or a reviewer may be changing them.
type frozen struct {
	Files gitcore.OID `json:"files"`
	Since time.Time   `json:"since"`
}

func (t *Task) pulse() Pulse { return Pulse(t.path("sdj-pulse")) }

// Thaw takes away what checks, hooks or a reviewer had made when a crash cut
// them short. What was written after the crash stays. A deletion can be dated
// only by its directory, so it stays only if the user has asked for the files as they have left them.
func (t *Task) Thaw(byUser bool) (Leftovers, error) {
	files := t.state.Frozen.Files
	if files == "" {
		return Leftovers{}, nil
	}
	if err := t.findTree(files); errors.Is(err, gitcore.ErrMissing) {
		return Leftovers{}, t.thawPruned()
	} else if err != nil {
		return Leftovers{}, err
	}
	if err := t.scratch().LoadIndex(files); err != nil {
		return Leftovers{}, err
	}
	status, err := statusWithout(t.scratch(), t.foreign)
	if err != nil {
		return Leftovers{}, err
	}
	if !byUser {
		status.Deleted = nil
	}
	later := t.pulse().AfterDeath(t.state.Frozen.Since, t.Dir)
	if files, err = stageExcept(t.scratch(), status, func(path string) bool { return !later(path) }); err != nil {
		return Leftovers{}, err
	}
	left, _, err := t.restore(files)
	if err != nil {
		return left, err // still staged, which keeps the objects for the next try
	}
	return left, trustIndex(t.checkout)
}

// thawPruned is left with the files on disk, since a gc has taken what they were.
func (t *Task) thawPruned() error {
	was := t.state.Frozen.Files
	now, _, err := t.snapshot()
	if err != nil {
		return err
	}
	t.state.Frozen = frozen{}
	if err := errors.Join(trustIndex(t.checkout), t.save()); err != nil || now == was {
		return err
	}
	return gitcore.Refuse("GIT-002", "a run was killed during a check or a review, and a git gc has pruned the record of the agent's work; "+
		"look through `git sdj diff %s` for what does not belong, then run `git sdj land %[1]s`", t.id)
}

// findTree returns gitcore.ErrMissing if a tree lacks an object.
func (t *Task) findTree(tree gitcore.OID) error {
	repo := t.manager.repo
	if _, err := repo.Read(string(tree)); err != nil {
		return err
	}
	changes, err := repo.DiffTrees(t.Head.Tree, tree)
	for _, change := range changes {
		if err == nil && change.New.ID != "" && change.New.Mode != gitcore.ModeSubmodule {
			_, err = repo.Read(string(change.New.ID))
		}
	}
	return err
}
