package runner

import (
	"errors"
	"fmt"
	"slices"

	"sdj/events"
	"sdj/gitcore"
	"sdj/protect"
	"sdj/worktree"
)

// checkSecrets also reads the commits on the branch, since they land as they are (CFG-002).
func (j *job) checkSecrets(c change) error {
	inCommits, err := j.tree.CommittedChanges()
	if err != nil {
		return err
	}
	return findSecrets(j.Repo, j.masker, slices.Concat(c.novel, inCommits))
}

func findSecrets(repo *gitcore.Repo, masker *protect.Masker, changes []gitcore.Change) error {
	var found []string
	var large []gitcore.Change
	add := func(path string, secret protect.Secret) {
		found = append(found, fmt.Sprintf("%s:%d (%s)", path, secret.Line, secret.Kind))
	}
	err := worktree.ReadChanges(repo, changes, func(file gitcore.Change, before, after []byte) {
		if after == nil {
			large = append(large, file)
		} else if secret, added := masker.FindAdded(before, after); added {
			add(file.Path, secret)
		}
	})
	for _, file := range large {
		finder := masker.Finder()
		err = errors.Join(err, repo.StreamBlob(finder, file.New.ID))
		if secret, some := finder.Found(); some {
			add(file.Path, secret)
		}
	}
	if len(found) > 0 {
		slices.Sort(found)
		return stop(events.BlockSecret, "CFG-002: the change adds a secret: %s", worktree.List(slices.Compact(found)))
	}
	return err
}
