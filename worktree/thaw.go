package worktree

import (
	"errors"
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"

	"sdj/gitcore"
)

// frozen is the files as the agent left them, while checks, hooks or a reviewer may be changing them.
type frozen struct {
	Files gitcore.OID `json:"files"`
	Since time.Time   `json:"since"`
}

// A pulse dates the runner's death, so that what a person edits afterwards is
// not taken for what the checks left.
const (
	pulseFile  = "sdj-pulse"
	pulseEvery = time.Second
	afterlife  = 5 * time.Second // for the last pulse, and for the checks to be ended
)

func (t *Task) pulse() (stop func()) {
	over, name := make(chan struct{}), t.path(pulseFile)
	var beating sync.WaitGroup
	beating.Go(func() {
		for {
			select {
			case <-over:
				return
			case <-time.After(pulseEvery):
				_ = os.WriteFile(name, nil, 0o666) // without it, more is kept
			}
		}
	})
	return func() { close(over); beating.Wait() }
}

// Thaw takes away what checks, hooks or a reviewer had made when a crash cut
// them short. What was changed after the crash stays.
func (t *Task) Thaw() error {
	files := t.state.Frozen.Files
	if files == "" {
		return nil
	}
	if err := t.findTree(files); errors.Is(err, gitcore.ErrMissing) {
		return t.thawPruned()
	} else if err != nil {
		return err
	}
	if err := t.scratch().LoadIndex(files); err != nil {
		return err
	}
	status, err := statusWithout(t.scratch(), t.foreign)
	if err != nil {
		return err
	}
	later := t.afterCrash(t.state.Frozen, t.Dir)
	if files, err = stageExcept(t.scratch(), status, func(path string) bool { return !later(path) }); err == nil {
		_, _, err = t.restore(files)
	}
	if err != nil {
		return err // still staged, which keeps the objects for the next try
	}
	return trustIndex(t.checkout)
}

// thawPruned is left with the files on disk, since a gc has taken what they were.
func (t *Task) thawPruned() error {
	was := t.state.Frozen.Files
	now, _, err := t.snapshot()
	if err != nil {
		return err
	}
	if err := t.KeepAsIs(); err != nil || now == was {
		return err
	}
	return gitcore.Refuse("GIT-002", "a run was killed during a check or a review, and a git gc has pruned the record of the agent's work; "+
		"look through `git sdj diff %s` for what does not belong, then run `git sdj land %[1]s`", t.id)
}

// KeepAsIs is for a caller that takes the files as they are, instead of a Thaw.
func (t *Task) KeepAsIs() error {
	if t.state.Frozen.Files == "" {
		return nil
	}
	t.state.Frozen = frozen{}
	return errors.Join(trustIndex(t.checkout), t.save())
}

// afterCrash tells the files below root that have changed since the runner's death.
func (t *Task) afterCrash(f frozen, root string) func(path string) bool {
	alive := f.Since
	if info, err := os.Stat(t.path(pulseFile)); err == nil && info.ModTime().After(alive) {
		alive = info.ModTime()
	}
	return func(path string) bool { return changedAt(filepath.Join(root, path)).After(alive.Add(afterlife)) }
}

// changedAt goes by the directory for a file that is gone.
func changedAt(name string) time.Time {
	var info unix.Stat_t
	for unix.Lstat(name, &info) != nil && name != filepath.Dir(name) {
		name = filepath.Dir(name)
	}
	return time.Unix(info.Ctim.Unix())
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
