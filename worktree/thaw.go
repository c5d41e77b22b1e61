package worktree

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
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
	if err := t.findTree(files); errors.Is(err, gitcore.ErrMissing) { // a gc has pruned it
		return t.KeepAsIs()
	} else if err != nil {
		return err
	}
	if err := errors.Join(trustIndex(t.checkout), t.scratch().LoadIndex(files)); err != nil {
		return err
	}
	files, err := t.withLaterEdits()
	if err == nil {
		_, err = t.restore(files)
	}
	return err
}

// KeepAsIs is for a caller that takes the files as they are, instead of a Thaw.
func (t *Task) KeepAsIs() error {
	if t.state.Frozen.Files == "" {
		return nil
	}
	t.state.Frozen = frozen{}
	return errors.Join(trustIndex(t.checkout), t.save())
}

// withLaterEdits adds what has changed since the runner's death to the scratch index.
func (t *Task) withLaterEdits() (gitcore.OID, error) {
	alive := t.state.Frozen.Since
	if info, err := os.Stat(t.path(pulseFile)); err == nil && info.ModTime().After(alive) {
		alive = info.ModTime()
	}
	status, err := statusWithout(t.scratch(), t.foreign)
	if err != nil {
		return "", err
	}
	older := func(name string) bool { return !changedAt(filepath.Join(t.Dir, name)).After(alive.Add(afterlife)) }
	later := gitcore.Status{Changed: slices.DeleteFunc(status.Changed, older), Deleted: slices.DeleteFunc(status.Deleted, older)}
	if err := t.scratch().Stage(later); err != nil {
		return "", err
	}
	return t.scratch().WriteTree()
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
