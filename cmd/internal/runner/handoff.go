package runner

import (
	"cmp"
	"context"
	"errors"
	"path"
	"slices"

	"sdj/events"
	"sdj/gitcore"
	"sdj/worktree"
)

// Handoff is the part of a task's change that only a human may let through (SEC-002).
type Handoff struct {
	Task  string   `json:"task"`
	Note  string   `json:"handoff"` // what the agent said about it
	Dir   string   `json:"worktree"`
	Files []string `json:"files"`
	// Ignored is the protected files that Git ignores. They never land.
	Ignored []string `json:"ignored"`
	Patch   string   `json:"patch"`

	Applied     bool        `json:"applied"`
	MergeCommit gitcore.OID `json:"merge_commit,omitempty"`
	// NotAlone is why the change, though allowed, could not land by itself.
	NotAlone string `json:"not_alone,omitempty"`
}

// Handoff shows a blocked task's protected changes. With apply it allows
// exactly those, and lands them by themselves if they pass that way.
func (r *Runner) Handoff(ctx context.Context, id string, apply bool) (h Handoff, err error) {
	if err := r.refuseUnderPR("get the change that `git sdj handoff %s` shows merged in a pull request of your own, then run `git sdj land %[1]s`", id); apply && err != nil {
		return h, err
	}
	if err := r.connect(ctx, id); err != nil {
		return h, err
	}
	j, err := r.openBlocked(id)
	if err != nil {
		return h, err
	}
	defer j.lock.Close()
	if apply && j.tree.Stranded {
		if err := j.catchUp(false); err != nil {
			return h, refusalOf(err, "the protected change cannot land")
		}
	}
	c, err := j.capture()
	if err != nil {
		return h, err
	}
	wanted := handedOff(c)
	h = Handoff{Task: j.task.ID, Note: j.memo.Handoff, Dir: j.tree.Dir, Files: gitcore.Paths(wanted)}
	h.Ignored = slices.DeleteFunc(append([]string{}, c.protected...), func(name string) bool { return slices.Contains(h.Files, name) })
	tree, err := r.Repo.EditTree(j.tree.Base.Tree, wanted)
	if err != nil {
		return h, err
	}
	if h.Patch, err = r.patch(j.tree.Base.Tree, tree); err != nil || !apply {
		return h, err
	}
	if len(c.protected) == 0 {
		return h, gitcore.Refuse("SEC-002", "%s has no protected change left to apply; finish it with `git sdj land %[1]s`", h.Task)
	}
	end, err := r.begin(ctx, j.target.Name)
	if err != nil {
		return h, err
	}
	err = j.applyHandoff(&h, wanted, tree)
	return h, errors.Join(refusalOf(err, "the protected change cannot land"), end())
}

// openBlocked takes a blocked task's lock and worktree, and leaves its state alone.
func (r *Runner) openBlocked(id string) (*job, error) {
	j := &job{Runner: r}
	err := r.Ledger.View(func(state *events.State) error {
		entry, err := state.Entry(id)
		if err != nil {
			return err
		}
		kept, err := r.worktrees.Kept(entry.ID)
		switch {
		case err == nil && entry.State != events.Blocked && entry.State != events.Doing:
			return gitcore.Refuse("SEC-002", "%s is %s, so it has nothing to hand off; `git sdj diff %[1]s` shows its change", entry.ID, entry.State)
		case err == nil && !kept:
			return gitcore.Refuse("SEC-002", "this clone has no work of %s to hand off; use the one that ran it, or start afresh with `git sdj resume %[1]s`", entry.ID)
		}
		j.claim, j.target = entry.Claim, r.worktrees.Target(entry.Claim.Target)
		if err == nil {
			j.task, err = state.Task(id)
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	tip, err := j.target.Tip()
	if err != nil {
		return nil, err
	}
	if j.lock, err = LockTask(r.Repo, r.project, id); errors.Is(err, gitcore.ErrBusy) {
		return nil, errTaken(id)
	} else if err != nil {
		return nil, err
	}
	if j.tree, err = r.worktrees.Open(j.task.ID, tip, gitcore.OID(j.claim.Base)); err == nil {
		err = j.tree.Load(memoNote, &j.memo)
	}
	if err != nil {
		j.lock.Close()
		return nil, err
	}
	return j, nil
}

func errTaken(id string) error {
	return gitcore.Refuse("STA-001", "a runner is working on %s; follow it with `git sdj logs %[1]s -f`", id)
}

// handedOff is the protected changes, with the lock files that go with a changed package.json.
func handedOff(c change) []gitcore.Change {
	withLocks := slices.ContainsFunc(c.protected, func(name string) bool { return path.Base(name) == "package.json" })
	return slices.DeleteFunc(slices.Clone(c.novel), func(file gitcore.Change) bool {
		return !slices.Contains(c.protected, file.Path) && (!withLocks || !worktree.IsDependencyFile(path.Base(file.Path)))
	})
}

func (j *job) applyHandoff(h *Handoff, wanted []gitcore.Change, tree gitcore.OID) error {
	if err := findSecrets(j.Repo, j.masker, wanted); err != nil {
		return err
	}
	note := events.Event{Type: events.EventNote, Task: j.task.ID, Msg: "allowed the protected change to " + worktree.List(slices.Concat(h.Files, h.Ignored))}
	var err error
	if len(wanted) > 0 {
		h.MergeCommit, err = j.landHandoff(tree, note)
	}
	_, failed := errors.AsType[*worktree.CheckError](err)
	if failed {
		h.NotAlone = asSetback(err).detail
	} else if err != nil {
		return err
	}
	if h.MergeCommit == "" {
		note.By = j.By
		if _, err := j.Ledger.Append(note); err != nil {
			return err
		}
	}
	h.Applied, j.memo.Allowed = true, append(j.memo.Allowed, wanted...)
	j.memo.HandedOff = cmp.Or(h.MergeCommit, j.memo.HandedOff)
	j.memo.Feedback = "A human has " + note.Msg + ". Leave those files as they are, and finish the rest of the task."
	return errors.Join(j.notePrepared(), j.remember())
}

func (j *job) landHandoff(tree gitcore.OID, note events.Event) (gitcore.OID, error) {
	subject := commitMessage(j.Config.CommitMessage, events.Task{ID: j.task.ID, Title: "Apply the protected part of the task"}, j.project, j.By)
	message := subject + "\n\n" + worktree.HandoffLine(j.project, j.task.ID) + "\n"
	head, err := j.Repo.WriteCommit(j.ctx, gitcore.NewCommit{Tree: tree, Parents: []gitcore.OID{j.tree.Base.ID}, Message: message})
	if err != nil {
		return "", err
	}
	merge, err := j.landDirect(direct{
		task: j.task.ID, target: j.target, base: j.tree.Base.ID, head: head, message: message,
		record: func(tx *events.Tx, merge gitcore.OID) error {
			landed := note
			landed.Msg += ", which landed as " + merge.Short()
			_, err := tx.Append(landed)
			return err
		},
	})
	if _, conflict := errors.AsType[*worktree.ConflictError](err); conflict {
		return "", stop(events.BlockConflict, "GIT-003: %v; `git sdj resume %s` has the agent resolve that first", err, j.task.ID)
	}
	if tip, tipErr := j.target.Tip(); err == nil && tipErr == nil {
		// A later merge would not know which part has landed, and could take a rename for a conflict.
		_ = j.tree.CatchUp(tip, false, head.ID) // if this fails, that merge reports it
	}
	return merge, err
}
