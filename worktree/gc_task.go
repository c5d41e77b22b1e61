package worktree

import (
	"errors"
	"path/filepath"
	"strings"

	"sdj/gitcore"
)

// Standing is what the ledger says of a task that has a worktree or a branch.
type Standing struct {
	ID     string
	Target string
	Base   gitcore.OID // where the target was at the claim, if known
	// Hold says why everything has to stay, and Settle is the command that ends that.
	Hold, Settle string
}

// Busy lists a task that a runner is working on.
func (g *Collector) Busy(m *Manager, id string) {
	g.Kept = append(g.Kept, Item{Task: m.Project + "/" + id, Reason: "a runner is working on it"})
}

// Task removes a task's worktree and branch if they hold nothing that its
// target lacks. The caller holds the task's lock.
func (g *Collector) Task(m *Manager, s Standing) {
	if borrowed := filepath.Join(m.borrowedDir(), s.ID); gitcore.Exists(borrowed) {
		g.removeAt(m, borrowed, "the worktree of an interrupted review")
	}
	item := Item{Task: m.Project + "/" + s.ID}
	t, err := m.find(s.ID)
	if err != nil {
		item.Reason = err.Error()
		g.Kept = append(g.Kept, item)
		return
	}
	if item.Path = t.checkout.Dir; t.Head.ID != "" {
		item.Branch = t.Branch
	}
	if item.Reason = s.Hold; item.Reason == "" {
		if item.Reason, err = t.unlanded(s); err != nil {
			item.Reason = "it could not be read: " + err.Error()
		}
	}
	if item.Path != "" && isSpare(t.checkout) && (item.Reason != "" || item.Branch == "") {
		g.remove(Item{Task: item.Task, Path: t.Dir, Reason: "a half-made worktree"}, t.checkout.Delete)
		item.Path = ""
	}
	switch {
	case item.Path == "" && item.Branch == "":
	case item.Reason != "":
		item.Discard = t.discardCommand(item, s.Settle)
		g.Kept = append(g.Kept, item)
	default:
		item.Reason = "it holds nothing that " + s.Target + " lacks" + t.ignoredFiles()
		g.remove(item, t.discard)
	}
}

// Unmerged says what a task holds that its target lacks. The Reason is "" if there is nothing.
func (m *Manager) Unmerged(s Standing) (item Item, err error) {
	t, err := m.find(s.ID)
	if err != nil || t.Head.ID == "" {
		return item, err
	}
	item = Item{Path: t.checkout.Dir, Branch: t.Branch}
	item.Discard = t.discardCommand(item, "")
	if item.Reason, err = t.unmergedCommits(s); err != nil || item.Reason != "" || item.Path == "" || isSpare(t.checkout) {
		return item, err
	}
	tip, err := m.Target(s.Target).Tip()
	if err != nil {
		return item, err
	}
	t.Base = t.Head
	work, err := t.peek()
	novel, novelErr := t.Novel(work, tip)
	if len(novel) > 0 {
		item.Reason = "its worktree has uncommitted changes: " + List(gitcore.Paths(novel))
	}
	return item, errors.Join(err, novelErr)
}

// unlanded says what a removal would lose or disturb, or returns "".
func (t *Task) unlanded(s Standing) (string, error) {
	if t.checkout.Dir != "" && !isSpare(t.checkout) {
		if reason, err := t.inWorktree(); reason != "" || err != nil {
			return reason, err
		}
	}
	if t.Head.ID == "" {
		return "", nil
	}
	if other, err := t.checkedOutElsewhere(); other.Dir != "" || err != nil {
		return "its branch is checked out in " + other.Dir, err
	}
	return t.unmergedCommits(s)
}

func (t *Task) unmergedCommits(s Standing) (string, error) {
	tip, err := t.manager.repo.ReadCommit(t.manager.Target(s.Target).ref())
	if err != nil || tip.ID == "" || s.Target == t.Branch {
		return "there is no target branch to compare it with", err
	}
	if merged, err := t.manager.repo.IsAncestor(t.Head.ID, tip.ID); merged || err != nil || t.Head.ID == t.state.Base {
		return "", err
	}
	if rebased, err := t.manager.Landed(t.id, s.Base, tip); rebased != "" || err != nil {
		return "", err
	}
	return "branch " + t.Branch + " has commits that " + s.Target + " lacks", nil
}

func (t *Task) inWorktree() (string, error) {
	if gitcore.Exists(t.path("locked")) {
		return "its worktree is locked", nil
	}
	if branch, err := t.checkout.Branch(); err != nil || branch != t.Branch || t.Head.ID == "" {
		return "its worktree is not on the task's branch", err
	}
	t.Base = t.Head
	work, err := t.peek()
	if err != nil {
		return "", err
	}
	status, err := t.checkout.Status()
	changed := gitcore.Paths(work.Changes)
	if files := append(append(changed, without(status.Staged, changed)...), work.Nested...); len(files) > 0 {
		return "its worktree has uncommitted changes: " + List(files), err
	}
	moved, movedErr := t.checkout.MovedSubmodules()
	if len(moved) > 0 {
		return "its worktree may hold the only copy of a commit in " + List(moved), nil
	}
	return "", errors.Join(err, movedErr)
}

func (t *Task) ignoredFiles() string {
	if t.checkout.Dir == "" {
		return ""
	}
	if status, _ := t.checkout.Status(); len(status.Ignored) > 0 { // it could be read a moment ago
		return ", but for the ignored " + List(status.Ignored)
	}
	return ""
}

func (t *Task) discard() error {
	if t.checkout.Dir != "" {
		if err := markSpare(t.checkout); err != nil { // or a crash would leave what looks like deleted files
			return err
		}
	}
	if err := t.manager.deleteAt(t.Dir); err != nil || t.Head.ID == "" {
		return err
	}
	return t.manager.repo.UpdateRefs(gitcore.RefUpdate{Name: gitcore.BranchRef(t.Branch), Old: t.Head.ID})
}

func (t *Task) discardCommand(item Item, settle string) string {
	var steps []string
	if settle != "" {
		steps = append(steps, settle)
	}
	if item.Path != "" {
		steps = append(steps, "git worktree remove --force --force "+gitcore.ShellWord(item.Path))
	}
	if item.Branch != "" {
		steps = append(steps, "git branch -D "+gitcore.ShellWord(item.Branch))
	}
	if shared, _ := t.manager.SharedTip(t.id); shared != "" { // or the next run would bring it back
		steps = append(steps, "git push --delete "+gitcore.ShellWord(t.manager.Remote.Name)+" "+gitcore.ShellWord(t.Branch))
	}
	return strings.Join(steps, " && ")
}
