package worktree

import (
	"context"
	"errors"

	"sdj/gitcore"
)

// Portable makes a commit of the work for another machine to carry on from. It
// has none of the branch's own history, and follows what was shared before, so
// that pushing it needs no force. It never lands: see Absorb.
func (t *Task) Portable(ctx context.Context, work Work, before gitcore.OID) (gitcore.OID, error) {
	commit, err := t.manager.repo.WriteCommit(ctx, gitcore.NewCommit{
		Tree: work.Tree, Parents: []gitcore.OID{before, t.Base.ID}, Message: "chore: keep the unfinished work of " + t.id,
	})
	return commit.ID, err
}

// Absorb merges what others have shared into the files, uncommitted, so that it
// goes through the guards and the hooks here. known is the last shared commit
// that the files contain. Conflicts are left for the agent.
func (t *Task) Absorb(theirs, known gitcore.OID) error {
	merge, err := t.mergeWith(theirs, known)
	if err != nil {
		return err
	}
	err = ReadChanges(t.manager.repo, merge.changes, func(path string, before, after []byte) {
		if countMarkers(after) > countMarkers(before) { // perhaps left by the other machine
			merge.Files = append(merge.Files, path)
		}
	})
	t.Fresh = false
	return errors.Join(err, t.takeIn(merge))
}
