package runner

import (
	"errors"
	"fmt"
	"os"

	"sdj/cmd/internal/transcript"
	"sdj/events"
	"sdj/gitcore"
	"sdj/worktree"
)

// FollowRenames moves kept work to the ids that a sync has given its tasks.
// Left where it is, it would pass for the work of the remote's task.
func FollowRenames(repo *gitcore.Repo, project string, renames []events.Rename) (err error) {
	for _, rename := range renames {
		if moveErr := followRename(repo, project, rename); moveErr != nil {
			err = errors.Join(err, fmt.Errorf("move the kept work of %s to %s; rename its branch and worktree by hand: %w", rename.From, rename.To, moveErr))
		}
	}
	return err
}

func followRename(repo *gitcore.Repo, project string, rename events.Rename) error {
	manager := worktree.NewManager(repo, worktree.Options{Project: project})
	if kept, err := manager.Kept(rename.From); err != nil || !kept {
		return err
	}
	lock, err := repo.Lock(taskLock(project, rename.From)) // a runner lets go once it sees that the task is another's
	if err != nil {
		return err
	}
	defer lock.Close()
	if begun, err := manager.Kept(rename.To); err != nil || begun { // that runner was quicker, and has set the work aside
		return err
	}
	_ = os.Rename(repo.StateDir(transcript.Name(project, rename.From)), repo.StateDir(transcript.Name(project, rename.To))) // there may be none
	return manager.Rename(rename.From, rename.To)
}
