package worktree

import (
	"os"
	"path/filepath"

	"sdj/gitcore"
)

// Inspect reads the work that a task would land, with what others have shared,
// and changes nothing, even while an agent is busy. from and to are empty when there is none.
func (m *Manager) Inspect(id string, target gitcore.Commit, claimed gitcore.OID) (from, to gitcore.OID, err error) {
	t, err := m.find(id)
	if err != nil {
		return "", "", err
	}
	theirs, err := m.SharedTip(id)
	if err != nil || t.Head.ID == "" && theirs == "" {
		return "", "", err
	}
	if t.Head.ID == "" {
		t.Head, t.checkout = target, gitcore.Checkout{}
	}
	if to, err = t.ownTree(target); err != nil || theirs == "" || theirs == t.Shared() {
		return t.Base.Tree, to, err
	}
	if theirs, err = m.carriedOver(theirs, claimed, target); err != nil {
		return "", "", err
	}
	contained := t.ancestors()
	for _, next := range []gitcore.OID{target.ID, theirs} { // as CatchUp and Absorb would
		merge, err := m.mergeInto(to, contained, next)
		if err != nil {
			return "", "", err
		}
		to, contained = merge.Tree, append(contained, next)
	}
	return target.Tree, to, nil
}

func (t *Task) ownTree(target gitcore.Commit) (gitcore.OID, error) {
	if err := t.findBase(target); err != nil || t.checkout.Dir == "" || isSpare(t.checkout) {
		return t.Head.Tree, err
	}
	work, err := t.peek()
	return work.Tree, err
}

// peek is Capture without a write to the worktree's Git directory.
func (t *Task) peek() (Work, error) {
	temp, err := os.MkdirTemp("", "sdj-index-")
	if err != nil {
		return Work{}, err
	}
	defer os.RemoveAll(temp)
	scratch := t.checkout.WithIndex(filepath.Join(temp, "index"))
	if err := scratch.LoadIndex(t.tracked()...); err != nil {
		return Work{}, err
	}
	return t.describe(snapshot(scratch, t.foreign))
}
