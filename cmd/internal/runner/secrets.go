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
	return findSecrets(j.Repo, j.masker, c.novel, inCommits...)
}

// findSecrets looks for what changes add, and what the steps on the way there do.
func findSecrets(repo *gitcore.Repo, masker *protect.Masker, changes []gitcore.Change, steps ...gitcore.Change) error {
	known, err := knownSecrets(repo, masker, changes)
	if err != nil {
		return err
	}
	var found []string
	var large []gitcore.Change
	add := func(path string, secret protect.Secret) {
		found = append(found, fmt.Sprintf("%s:%d (%s)", path, secret.Line, secret.Kind))
	}
	err = worktree.ReadChanges(repo, slices.Concat(changes, steps), func(file gitcore.Change, before, after []byte) {
		if after == nil {
			large = append(large, file)
		} else if secret, added := masker.FindAdded(after, before, known); added {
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
		return stop(events.BlockSecret, "CFG-002: the change adds a secret: %s; take it out, also of any commit, and read it from the environment", worktree.List(slices.Compact(found)))
	}
	return err
}

// knownSecrets is the content of the removed files that held any, since a file that moves adds nothing.
func knownSecrets(repo *gitcore.Repo, masker *protect.Masker, changes []gitcore.Change) (known []byte, err error) {
	var removed []gitcore.Change
	for _, file := range changes {
		if file.New.ID == "" {
			removed = append(removed, gitcore.Change{New: file.Old})
		}
	}
	err = worktree.ReadChanges(repo, removed, func(_ gitcore.Change, _, content []byte) {
		if _, some := masker.Find(content); some {
			known = append(append(known, content...), '\n')
		}
	})
	return known, err
}
