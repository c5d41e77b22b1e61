package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"

	"sdj/events"
	"sdj/gitcore"
	"sdj/worktree"
)

// Undone is what an undo did.
type Undone struct {
	Reopened    []string    `json:"reopened"` // dependants first
	Released    []string    `json:"released"` // dependants that were under way; their work is kept
	MergeCommit gitcore.OID `json:"merge_commit,omitempty"`
}

// undoing is the tasks to take back, each before everything that it needs.
type undoing struct {
	*Runner
	reason  string
	entries []events.Entry
}

// errRehearsal gives up a transaction that was only tried out.
var errRehearsal = errors.New("rehearsal")

// Undo reverts a task's landing through the queue and reopens it, with its
// dependants if cascade is set. It is all or nothing.
func (r *Runner) Undo(ctx context.Context, id, reason string, cascade bool) (undone Undone, err error) {
	if err := r.refuseUnderPR("revert its pull request on the server, then run `git sdj reopen %s --reason TEXT`", id); err != nil {
		return undone, err
	}
	if err := r.connect(ctx, id); err != nil {
		return undone, err
	}
	u := &undoing{Runner: r, reason: reason}
	err = r.Ledger.Update(r.By, func(tx *events.Tx) error {
		if err := u.choose(tx.State, id, cascade); err != nil {
			return err
		}
		return errors.Join(errRehearsal, u.record(tx, ""))
	})
	if refusal, ok := errors.AsType[*gitcore.Refusal](err); ok {
		return undone, refusal
	} else if !errors.Is(err, errRehearsal) {
		return undone, err
	}
	if err := u.followDeletedTargets(); err != nil {
		return undone, err
	}
	task := u.entries[len(u.entries)-1]
	end, err := r.begin(ctx, task.Claim.Target)
	if err != nil {
		return undone, err
	}
	merge, err := u.revert(task)
	if err := errors.Join(refusalOf(err, "the revert of "+task.ID+" cannot land"), end()); err != nil {
		return undone, err
	}
	undone = Undone{Released: []string{}, MergeCommit: merge}
	for _, entry := range u.entries {
		if entry.State == events.Done {
			undone.Reopened = append(undone.Reopened, entry.ID)
		} else {
			undone.Released = append(undone.Released, entry.ID)
		}
	}
	return undone, nil
}

func (u *undoing) choose(state *events.State, id string, cascade bool) error {
	task, err := state.Entry(id)
	if err != nil {
		return err
	}
	if task.State != events.Done {
		return gitcore.Refuse("STA-002", "%s is %s, so it has no landing to undo", task.ID, task.State)
	}
	if task.MergeCommit == "" {
		return gitcore.Refuse("STA-002", "%s was completed without a merge, so there is nothing to revert; use `git sdj reopen %[1]s --reason TEXT`", task.ID)
	}
	dependants, err := state.Dependants(id)
	u.entries = nil
	var names []string
	for _, dependant := range slices.Backward(dependants) {
		entry, _ := state.Entry(dependant) // just listed
		if entry.State != events.Todo && entry.State != events.Cancelled {
			u.entries, names = append(u.entries, entry), append(names, fmt.Sprintf("%s (%s)", entry.ID, entry.State))
		}
	}
	if len(names) > 0 && !cascade {
		return gitcore.Refuse("STA-002", "other work builds on %s; add --cascade to take it back first, in this order: %s", task.ID, worktree.List(names))
	}
	u.entries = append(u.entries, task)
	for i, entry := range u.entries {
		past, pastErr := state.Events(entry.ID)
		// A hand-off may be older than the last claim.
		u.entries[i].Claim.Base, err = firstClaim(currentLife(past)).Base, errors.Join(err, pastErr)
	}
	return err
}

// followDeletedTargets looks on today's target for work whose own was merged and deleted.
func (u *undoing) followDeletedTargets() error {
	for i, entry := range u.entries {
		if _, err := u.worktrees.Target(entry.Claim.Target).Tip(); entry.MergeCommit != "" && errors.Is(err, worktree.ErrNoTarget) {
			target, err := u.DefaultTarget()
			if err != nil {
				return err
			}
			u.entries[i].Claim.Target = target.Name
		}
	}
	return nil
}

func (u *undoing) record(tx *events.Tx, merge gitcore.OID) error {
	for _, planned := range u.entries {
		if entry, err := tx.Entry(planned.ID); err != nil || entry.MergeCommit != planned.MergeCommit {
			return errors.Join(err, gitcore.Refuse("STA-002", "%s changed while the revert was verified; run the undo again", planned.ID))
		}
		if err := CheckWithdrawable(u.Repo, u.project, planned); err != nil {
			return err
		}
		e := events.Event{Type: events.EventRelease, Task: planned.ID, Msg: u.reason}
		if planned.State == events.Done {
			e.Type = events.EventReopen
		}
		if planned.MergeCommit != "" {
			e.Reverted = string(merge)
		}
		if _, err := tx.Append(e); err != nil {
			return err
		}
	}
	return nil
}

func (u *undoing) revert(task events.Entry) (gitcore.OID, error) {
	target := u.worktrees.Target(task.Claim.Target)
	tip, err := target.Tip()
	if err != nil {
		return "", err
	}
	head := tip
	for _, entry := range u.entries {
		if entry.MergeCommit == "" {
			continue
		}
		if entry.Claim.Target != target.Name {
			return "", gitcore.Refuse("STA-002", "%s landed on %s, not on %s; undo it by itself first", entry.ID, entry.Claim.Target, target.Name)
		}
		if head, err = u.revertOne(entry, tip, head); err != nil {
			return "", err
		}
	}
	if head.Tree == tip.Tree { // reverted already: by hand, or by an undo that was killed before it could say so
		return "", u.Ledger.Update(u.By, func(tx *events.Tx) error { return u.record(tx, tip.ID) })
	}
	merge, err := u.landDirect(direct{task: task.ID, target: target, base: tip.ID, head: head, message: u.message(task), record: u.announce})
	if err == nil {
		_ = os.Remove(u.undoNotes(string(merge))) // else the next run does it
	}
	return merge, err
}

func (u *undoing) revertOne(entry events.Entry, tip, head gitcore.Commit) (gitcore.Commit, error) {
	landings, err := u.worktrees.Landings(entry.ID, gitcore.OID(entry.MergeCommit), gitcore.OID(entry.Claim.Base), tip)
	if err != nil {
		return head, err
	}
	if len(landings) == 0 {
		return head, gitcore.Refuse("STA-002", "the landing of %s is not on %s; pull it first (in a shallow clone, `git fetch --unshallow`), or use `git sdj reopen %[1]s --reason TEXT`", entry.ID, entry.Claim.Target)
	}
	tree := head.Tree
	for _, landing := range landings {
		tree, err = u.worktrees.Revert(tree, landing)
		if conflict, ok := errors.AsType[*worktree.ConflictError](err); ok {
			return head, gitcore.Refuse("GIT-003", "later commits changed the same lines as %s, in %s; undo those first, "+
				"or revert %s by hand and use `git sdj reopen %[1]s --reason TEXT`", entry.ID, worktree.List(conflict.Files), landing.ID.Short())
		} else if err != nil {
			return head, err
		}
	}
	if tree == head.Tree {
		return head, nil
	}
	return u.Repo.WriteCommit(u.ctx, gitcore.NewCommit{Tree: tree, Parents: []gitcore.OID{head.ID}, Message: u.message(entry)})
}

// message leaves the reason to the ledger, where it cannot pass for a trailer.
func (u *undoing) message(entry events.Entry) string {
	subject := commitMessage(u.Config.CommitMessage, events.Task{ID: entry.ID, Title: "revert: undo task " + entry.ID}, u.project, u.By)
	return fmt.Sprintf("%s\n\nThis reverts commit %s.\n\nSdj-Undo: %s/%s\n", subject, entry.MergeCommit, u.project, entry.ID)
}
