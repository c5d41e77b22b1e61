package worktree

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"

	"sdj/gitcore"
)

// RehearsalPrefix starts the id of the task that a rehearsal makes up.
const RehearsalPrefix = "rehearsal-"

// Rehearsal is a Manager with a pool and a bench of its own, so that it stays
// out of a real run's way and Strike can take all of it away. Only one is in
// use at a time; see LockRehearsal.
type Rehearsal struct{ *Manager }

// Rehearsal touches nothing on disk.
func (m *Manager) Rehearsal() Rehearsal {
	apart := *m
	apart.home = filepath.Join(m.home, ".rehearsal")
	return Rehearsal{&apart}
}

// LockRehearsal takes the lock that a Rehearsal's user holds, or returns gitcore.ErrBusy.
func (m *Manager) LockRehearsal() (*os.File, error) { return m.repo.TryLock("rehearsal") }

// Strike removes the worktrees and branches of this rehearsal, and of one that
// was killed. It tells gone the project and id of each task.
func (r Rehearsal) Strike(gone func(project, id string)) error {
	var err error
	for _, project := range namesIn(r.home) {
		for _, id := range namesIn(filepath.Join(r.home, project)) {
			err = errors.Join(err, r.deleteAt(filepath.Join(r.home, project, id)))
			if !strings.HasPrefix(project, ".") && strings.HasPrefix(id, RehearsalPrefix) {
				err = errors.Join(err, r.deleteBranch(Branch(project, id)))
				gone(project, id)
			}
		}
	}
	lock, lockErr := r.lockPool()
	if lockErr != nil {
		return errors.Join(err, lockErr)
	}
	defer lock.Close()
	err = errors.Join(err, gitcore.RemoveAll(r.home))
	_ = syscall.Rmdir(filepath.Dir(r.home)) // stays unless it is empty
	return err
}

func (m *Manager) deleteBranch(branch string) error {
	head, err := m.repo.Resolve(gitcore.BranchRef(branch))
	if err != nil || head == "" {
		return err
	}
	return m.repo.UpdateRefs(gitcore.RefUpdate{Name: gitcore.BranchRef(branch), Old: head})
}

// Merge builds and verifies the commit that a landing would move the target to, and moves nothing.
func (r Rehearsal) Merge(ctx context.Context, target string, landing Landing, options QueueOptions) error {
	q := NewQueue(r.Target(target), options)
	tip, err := q.target.Tip()
	if err != nil {
		return err
	}
	top, err := q.mergeOnto(ctx, tip, &ticket{Landing: landing})
	if err != nil {
		return err
	}
	return q.verify(ctx, top.merge, []string{landing.Task})
}
