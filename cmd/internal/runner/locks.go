package runner

import (
	"errors"
	"os"
	"path/filepath"
	"strings"

	"sdj/events"
	"sdj/gitcore"
)

// LockTask takes the lock that a runner holds while it works on a task.
func LockTask(repo *gitcore.Repo, project, id string) (*os.File, error) {
	return repo.TryLock(taskLock(project, id))
}

// Busy reports whether a runner on this machine is working on a task. It asks
// the lock that runners wait for, so that asking never turns one away.
func Busy(repo *gitcore.Repo, project, id string) bool {
	lock, err := repo.TryLock(processesLock(project, id))
	if err == nil {
		lock.Close()
	}
	return errors.Is(err, gitcore.ErrBusy)
}

// Abandoned reports whether a task that is doing has lost its runner.
func Abandoned(repo *gitcore.Repo, project string, entry events.Entry) bool {
	return entry.Claim.Run != "" && holder(entry.Claim.Run).clone() == knownClone(repo) && !Busy(repo, project, entry.ID)
}

func taskLock(project, id string) string { return filepath.Join("tasks", project, strings.ToLower(id)) }

func processesLock(project, id string) string {
	return filepath.Join("processes", project, strings.ToLower(id))
}
