package worktree

import (
	"context"
	"errors"
	"slices"
	"strings"

	"sdj/gitcore"
)

// Shared is the newest commit of the remote's branch that the files contain, or "".
func (t *Task) Shared() gitcore.OID { return t.state.Shared }

// SetShared notes that a commit was pushed, absorbed or is to be passed over.
func (t *Task) SetShared(commit gitcore.OID) error {
	t.state.Shared = commit
	return t.save()
}

const portableSubject = "chore: keep the unfinished work of "

// IsPortable reports whether Portable made a commit. Its last parent is then the work's base.
func IsPortable(commit gitcore.Commit) bool {
	return strings.HasPrefix(commit.Message, portableSubject) && len(commit.Parents) > 0
}

// Portable makes a commit of the work for another machine to carry on from. It
// has none of the branch's own history, and follows what was shared before, so
// that pushing it needs no force. It never lands: see Absorb.
func (t *Task) Portable(ctx context.Context, work Work) (gitcore.OID, error) {
	commit, err := t.manager.repo.WriteCommit(ctx, gitcore.NewCommit{
		Tree: work.Tree, Parents: []gitcore.OID{t.Shared(), t.Base.ID}, Message: portableSubject + t.id,
	})
	if err != nil {
		return "", err
	}
	// The push points a tracking ref at it, and a ref to a pruned commit stops every fetch.
	return commit.ID, t.manager.repo.Secure(work.gc, t.Base.ID, commit.ID)
}

// Absorb merges what others have shared into the files, uncommitted, so that it
// goes through the guards and the hooks here. Conflicts are left for the agent.
func (t *Task) Absorb(theirs, claimed gitcore.OID) error {
	theirs, err := t.manager.carriedOver(theirs, claimed, t.Base)
	if err != nil {
		return err
	}
	merge, err := t.mergeWith(theirs)
	if err != nil {
		return err
	}
	err = ReadChanges(t.manager.repo, merge.changes, func(file gitcore.Change, before, after []byte) {
		if countMarkers(after) > countMarkers(before) { // perhaps left by the other machine
			merge.Files = append(merge.Files, file.Path)
		}
	})
	t.Fresh = false
	return errors.Join(err, t.takeIn(merge))
}

// carriedOver is shared work as it can be merged without bringing back what the target has
// dropped since. claimed stands in for its base if no Portable commit tells it.
func (m *Manager) carriedOver(theirs, claimed gitcore.OID, target gitcore.Commit) (gitcore.OID, error) {
	commits, err := m.repo.Commits(target.ID, theirs)
	base := claimed
	for _, commit := range commits {
		if IsPortable(commit) {
			base = commit.Parents[len(commit.Parents)-1]
		}
	}
	if err != nil || !slices.ContainsFunc(commits, func(c gitcore.Commit) bool { return c.ID == base }) {
		return theirs, err
	}
	merge, err := m.mergeTrees(base, commits[len(commits)-1].Tree, target.Tree)
	if err != nil {
		return "", err
	}
	batch := m.repo.NewBatch()
	return batch.Draft(merge.Tree, target.ID), batch.Flush()
}

// SharedTip is a task's branch on the remote as last fetched, or "".
func (m *Manager) SharedTip(id string) (gitcore.OID, error) {
	if m.Remote == nil {
		return "", nil
	}
	return m.repo.Resolve(m.Remote.Tracking(Branch(m.Project, id)))
}
