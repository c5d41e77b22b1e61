package worktree

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"sdj/gitcore"
)

// advancing is noted in the user's Git directory while their files follow a
// landing, because a full disk can stop Git with half of them written.
type advancing struct {
	Tip   gitcore.OID `json:"tip"`
	Files gitcore.OID `json:"files"`
	To    gitcore.OID `json:"to"` // a tree
}

const advancingNote = "advancing"

// advance is Checkout.Advance, but leaves no half-updated checkout behind.
func (t Target) advance(c gitcore.Checkout, a gitcore.Advance, to gitcore.OID) error {
	if err := saveNote(c, advancingNote, advancing{Tip: a.From, Files: a.Files, To: to}); err != nil {
		return err
	}
	err := c.Advance(a)
	if err == nil || lostRace(err) {
		_ = os.Remove(notePath(c, advancingNote)) // a stale one is harmless
		return err
	}
	_ = t.mend(c) // if the disk is still full, the next landing does it
	return err
}

// mend puts back the files that an update which did not finish had begun to write.
func (t Target) mend(c gitcore.Checkout) error {
	var note advancing
	if err := loadNote(c, advancingNote, &note); err != nil || note.Tip == "" {
		return err
	}
	tip, err := t.Tip()
	if err != nil {
		return err
	}
	changes, err := t.manager.repo.DiffTrees(note.Files, note.To)
	if err == nil && tip.ID == note.Tip {
		if err := t.putBack(c, changes); err != nil {
			return err
		}
	}
	return os.Remove(notePath(c, advancingNote))
}

func (t Target) putBack(c gitcore.Checkout, changes []gitcore.Change) error {
	var restore []string
	for _, change := range changes {
		if !t.halfWritten(c, change) {
			continue
		}
		_ = os.Remove(filepath.Join(c.Dir, change.Path)) // first, to make room
		if change.Old.ID != "" {
			restore = append(restore, change.Path)
		}
	}
	status, err := c.Status()
	if err != nil {
		return err
	}
	return c.RestoreMissing(slices.DeleteFunc(restore, func(path string) bool { return !slices.Contains(status.Deleted, path) }))
}

// halfWritten reports whether a file is missing or holds nothing but the start
// of its new content, so that no edit of the user's can be in it.
func (t Target) halfWritten(c gitcore.Checkout, change gitcore.Change) bool {
	path := filepath.Join(c.Dir, change.Path)
	if !gitcore.Exists(path) {
		return true
	}
	if change.New.Mode == gitcore.ModeSymlink {
		link, err := os.Readlink(path)
		wanted, readErr := t.manager.repo.Read(string(change.New.ID))
		return err == nil && readErr == nil && link == string(wanted.Data)
	}
	onDisk, err := os.ReadFile(path)
	wanted, readErr := c.AsCheckedOut(change.Path, change.New.ID)
	if err != nil || readErr != nil || !bytes.HasPrefix(wanted, onDisk) {
		return false
	}
	old, err := c.AsCheckedOut(change.Path, change.Old.ID)
	return err != nil || !bytes.Equal(old, onDisk) // the new content may only add to the old
}
