package worktree

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sdj/gitcore"
)

// Target is the branch that tasks land on.
type Target struct {
	Name    string
	manager *Manager
}

// Target returns the branch of that name.
func (m *Manager) Target(name string) Target { return Target{Name: name, manager: m} }

func (t Target) ref() string {
	if remote := t.manager.Remote; remote != nil {
		return remote.Tracking(t.Name)
	}
	return gitcore.BranchRef(t.Name)
}

// ErrNoTarget means that a target was deleted or renamed.
var ErrNoTarget = errors.New("the target branch does not exist")

// Tip is the branch's newest commit.
func (t Target) Tip() (gitcore.Commit, error) {
	tip, err := t.manager.repo.ReadCommit(t.ref())
	if err == nil && tip.ID == "" {
		err = gitcore.Invalid("%w: %s. Bring that branch back; or release its tasks with `git sdj release`, which keeps their work, and run them for another", ErrNoTarget, t.Name)
	}
	return tip, err
}

// userCheckouts lists the checkouts that are not ours.
func (t Target) userCheckouts() ([]gitcore.Checkout, error) {
	all, err := t.manager.repo.Worktrees()
	return slices.DeleteFunc(all, func(c gitcore.Checkout) bool {
		return strings.HasPrefix(c.Dir, t.manager.home+"/") || !gitcore.Exists(c.Dir)
	}), err
}

// checkout finds where the branch is checked out, if anywhere. It returns a
// *DirtyError while the user is merging, rebasing or bisecting it, or holds a lock.
func (t Target) checkout() (found gitcore.Checkout, err error) {
	if t.manager.Remote != nil {
		return found, nil
	}
	all, err := t.userCheckouts()
	if err != nil {
		return found, err
	}
	locks := []string{filepath.Join(t.manager.repo.CommonDir, gitcore.BranchRef(t.Name)+".lock")}
	for _, c := range all {
		operation, operationErr := c.Operation(t.Name)
		branch, branchErr := c.Branch()
		switch err := errors.Join(operationErr, branchErr); {
		case err != nil:
			return found, err
		case operation != "":
			return found, &DirtyError{Dir: c.Dir, Operation: operation}
		case branch == t.Name && found.Dir == "":
			found, locks = c, append(locks, c.IndexLock(), filepath.Join(c.GitDir, "HEAD.lock"))
		case justWritten(c.IndexLock(), time.Time{}): // it may be a switch to the target
			locks = append(locks, c.IndexLock())
		}
	}
	if i := slices.IndexFunc(locks, gitcore.Exists); i >= 0 {
		return found, &DirtyError{Dir: found.Dir, Lock: locks[i]}
	}
	return found, nil
}

// A user who has run git within the last activeFor may be doing so right now,
// and their command gets settleFor on each side of a move; see gitcore.Advance.
const (
	activeFor = 2 * time.Second
	settleFor = 50 * time.Millisecond
)

func justWritten(file string, since time.Time) bool {
	info, err := os.Stat(file)
	return err == nil && info.ModTime().After(since) && time.Since(info.ModTime()).Abs() < activeFor
}

// step is one move of the target.
type step struct {
	from, to gitcore.Commit
	copies   []gitcore.Change // see Task.MadeInPlace
	since    time.Time        // what was written to a checkout after this is the user's doing
	written  *gitcore.GCWatch // since before to was stored
}

// moveRef moves a branch that is checked out nowhere. A switch to it that is in
// flight would bring the old files, and the user's next commit would undo the
// landing; so a checkout that has just been switching is held still meanwhile.
func (t Target) moveRef(s step) error {
	if branch, err := t.manager.repo.UnlocatedBranch(); err != nil {
		return err
	} else if branch == t.Name {
		return gitcore.Refuse("GIT-002", "%s is checked out in the main checkout, which Git cannot find from here; run this command there", branch)
	}
	all, err := t.userCheckouts()
	if err != nil {
		return err
	}
	var settle time.Duration
	for _, c := range all {
		// A detached HEAD is written by each step of a rebase, which a lock would stop.
		if branch, _ := c.Branch(); branch == "" || !justWritten(filepath.Join(c.GitDir, "HEAD"), s.since) {
			continue
		}
		release, err := c.HoldIndex()
		if err != nil {
			return err
		}
		defer release()
		settle = settleFor
	}
	time.Sleep(settle)
	for _, c := range all {
		branch, _ := c.Branch()
		if operation, _ := c.Operation(t.Name); branch == t.Name || operation != "" {
			return gitcore.ErrRefMoved
		}
	}
	defer time.Sleep(settle)
	return t.manager.repo.UpdateRefs(gitcore.RefUpdate{Name: gitcore.BranchRef(t.Name), Old: s.from.ID, New: s.to.ID, Written: s.written})
}

// move fast-forwards the branch, with its files where it is checked out.
func (t Target) move(s step) error {
	repo, from, to := t.manager.repo, s.from, s.to
	c, err := t.checkout()
	if err != nil {
		return err
	}
	if c.Dir == "" {
		return t.moveRef(s)
	}
	if err := t.mend(c); err != nil {
		return err
	}
	var settle time.Duration
	if justWritten(filepath.Join(c.GitDir, realIndex), s.since) {
		settle = settleFor
	}
	files, err := adoptCopies(repo, c, from.Tree, s.copies)
	if err != nil {
		return err
	}
	changes, err := repo.DiffTrees(files, to.Tree)
	if err != nil {
		return err
	}
	// Git would overwrite an ignored file or bring back a deleted one without a word.
	if slices.ContainsFunc(changes, func(change gitcore.Change) bool { return surprising(c.Dir, change) }) {
		if err := inTheWay(c, changes); err != nil {
			return t.unlessMoved(from, err)
		}
	}
	err = t.advance(c, gitcore.Advance{Branch: t.Name, From: from.ID, To: to.ID, Written: s.written, Files: files, Settle: settle}, to.Tree)
	if errors.Is(err, gitcore.ErrFilesInTheWay) {
		if named := inTheWay(c, changes); named != nil {
			return t.unlessMoved(from, named)
		}
		if name := gitcore.StaleEntry(err); name != "" {
			return &DirtyError{Dir: c.Dir, Files: []string{name}}
		}
	}
	return err
}

func (t Target) unlessMoved(from gitcore.Commit, err error) error {
	if tip, tipErr := t.Tip(); tipErr == nil && tip.ID != from.ID {
		return gitcore.ErrRefMoved
	}
	return err
}

// merge is what tip would hold with a branch that left the target at base.
func (t Target) merge(tip gitcore.Commit, base gitcore.OID, head gitcore.Commit) (gitcore.Merge, error) {
	if tip.ID == base {
		return gitcore.Merge{Tree: head.Tree}, nil
	}
	return t.manager.repo.MergeTree(tip.ID, head.ID)
}
