package runner

import (
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"

	"sdj/events"
	"sdj/gitcore"
)

// undoNote is on disk from before a revert lands until the ledger has it, so
// that a crash in between cannot leave a reverted task done for good.
type undoNote struct {
	By      string       `json:"by"`
	Reason  string       `json:"reason"`
	Target  string       `json:"target"`
	Entries []undoneTask `json:"entries"` // the task that was named comes last
}

type undoneTask struct {
	ID          string `json:"id"`
	MergeCommit string `json:"merge_commit"`
}

// undoNotes is the directory of the notes, or the note of one revert's merge commit.
func (r *Runner) undoNotes(merge string) string { return r.Repo.StateDir("undo", r.project, merge) }

// announce records the undo, and notes it in case the transaction is never published.
func (u *undoing) announce(tx *events.Tx, merge gitcore.OID) error {
	if err := u.record(tx, merge); err != nil || u.lease != nil { // there, one push moves both refs
		return err
	}
	note := undoNote{By: u.By, Reason: u.reason}
	for _, entry := range u.entries {
		note.Target, note.Entries = entry.Claim.Target, append(note.Entries, undoneTask{entry.ID, entry.MergeCommit})
	}
	data, err := json.Marshal(note)
	if err := errors.Join(err, os.MkdirAll(u.undoNotes(""), 0o777)); err != nil {
		return err
	}
	return gitcore.ReplaceFile(u.undoNotes(string(merge)), data)
}

// finishUndos reopens the tasks whose revert landed just before a crash.
func (r *Runner) finishUndos() error {
	files, _ := os.ReadDir(r.undoNotes("")) // there is none before the first undo
	for _, file := range files {
		path := r.undoNotes(file.Name())
		data, err := os.ReadFile(path)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		var note undoNote
		if json.Unmarshal(data, &note) != nil || len(note.Entries) == 0 {
			continue // it is being written or removed
		}
		err = r.Ledger.Update(note.By, func(tx *events.Tx) error { return r.finishUndo(tx, note, gitcore.OID(file.Name())) })
		if refusal, ok := errors.AsType[*gitcore.Refusal](err); ok {
			r.notice("an interrupted undo has reverted %s, which cannot be reopened yet: %v", note.Entries[len(note.Entries)-1].ID, refusal)
			continue
		} else if err != nil {
			return err
		}
		_ = os.Remove(path) // a stale one changes nothing
	}
	return nil
}

func (r *Runner) finishUndo(tx *events.Tx, note undoNote, merge gitcore.OID) error {
	if landed, err := r.reached(note.Target, merge); err != nil || !landed {
		return err
	}
	u := &undoing{Runner: r, reason: note.Reason}
	for i, task := range slices.Backward(note.Entries) {
		entry, err := tx.Entry(task.ID)
		if err != nil {
			return err
		}
		if entry.MergeCommit == task.MergeCommit && entry.State != events.Todo && entry.State != events.Cancelled {
			u.entries = slices.Insert(u.entries, 0, entry)
		} else if i == len(note.Entries)-1 {
			return nil // the ledger has it already
		}
	}
	return u.record(tx, merge)
}

// reached reports whether a commit is on a branch, once any move under way has ended.
func (r *Runner) reached(branch string, commit gitcore.OID) (bool, error) {
	if err := r.Repo.AwaitRef(gitcore.BranchRef(branch)); err != nil {
		return false, err
	}
	tip, err := r.worktrees.Target(branch).Tip()
	if _, gone := errors.AsType[*gitcore.InputError](err); gone {
		return false, nil
	} else if err != nil {
		return false, err
	}
	return r.Repo.Contains(tip.ID, commit)
}
