package worktree

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"sdj/gitcore"
)

// Task is a task's branch and worktree.
type Task struct {
	Dir    string
	Branch string         // empty for a borrowed worktree
	Fresh  bool           // made just now, so it holds no earlier work
	Head   gitcore.Commit // the tip of the branch
	Base   gitcore.Commit // the newest commit of the target that the worktree contains
	// Stranded means that the target no longer has Base, as after a reset or a rebase. CatchUp mends that.
	Stranded bool

	manager  *Manager
	id       string
	checkout gitcore.Checkout
	state    taskState
}

// taskState is what Git cannot tell about a worktree. It lives in the
// worktree's Git directory, where a confined agent cannot write.
type taskState struct {
	Base        gitcore.OID `json:"base,omitempty"` // Task.Base, which Git cannot tell once the target is rewritten
	Preparation preparation `json:"preparation"`
	Byproducts  byproducts  `json:"byproducts,omitzero"`
	// Merging is a commit of the target that the files may contain before the branch says so.
	Merging   gitcore.OID `json:"merging,omitempty"`
	Frozen    frozen      `json:"frozen,omitzero"`
	Conflicts []string    `json:"conflicts,omitempty"`
	// Undecided is the files as a merge left them whose conflict no markers show.
	Undecided map[string]gitcore.OID `json:"undecided,omitempty"`
	// Carried is the work of a stranded branch until it is committed again. It may hold ignored files.
	Carried gitcore.OID `json:"carried,omitempty"`
	Shared  gitcore.OID `json:"shared,omitempty"`
	Visit   *visit      `json:"visit,omitempty"` // while an agent is in the user's checkout
	// InPlace is what the agent did in the user's own checkout.
	InPlace []gitcore.Change `json:"in_place,omitempty"`
}

// Open returns a task's worktree: the kept one, or a new one at the target's tip.
// claimed is where the target was at the claim, for a branch that has lost its worktree.
func (m *Manager) Open(id string, target gitcore.Commit, claimed gitcore.OID) (*Task, error) {
	t, err := m.find(id)
	if err != nil {
		return nil, err
	}
	if t.checkout.Dir == "" || isSpare(t.checkout) {
		err = t.create(target, claimed)
	} else {
		err = t.reopen(target)
	}
	if err != nil {
		return nil, fmt.Errorf("open the worktree of %s: %w", id, err)
	}
	return t, nil
}

// Kept reports whether a task has a worktree or a branch, here or on the remote.
func (m *Manager) Kept(id string) (bool, error) {
	head, headErr := m.repo.Resolve(gitcore.BranchRef(Branch(m.Project, id)))
	shared, sharedErr := m.SharedTip(id)
	return head != "" || shared != "" || gitcore.Exists(filepath.Join(m.home, m.Project, id)), errors.Join(headErr, sharedErr)
}

// find changes nothing. The Task's checkout is zero when there is no worktree.
func (m *Manager) find(id string) (t *Task, err error) {
	t = &Task{Dir: filepath.Join(m.home, m.Project, id), Branch: Branch(m.Project, id), manager: m, id: id}
	if t.Head, err = m.repo.ReadCommit(gitcore.BranchRef(t.Branch)); err != nil || !gitcore.Exists(t.Dir) {
		return t, err
	}
	checkout, ours, err := m.repo.FindWorktree(t.Dir)
	if err != nil {
		return nil, err
	}
	if !ours {
		return nil, gitcore.Refuse("GIT-001", "%s exists and is not this task's worktree of this repository; move it away, or only its .git if that was replaced", t.Dir)
	}
	t.checkout = checkout
	if err := t.Load(stateNote, &t.state); err != nil || t.state.Shared == "" {
		return t, err
	}
	t.state.Shared, err = m.repo.Resolve(string(t.state.Shared)) // a gc prunes it once the remote's branch is deleted
	return t, err
}

func (t *Task) create(target gitcore.Commit, claimed gitcore.OID) (err error) {
	m := t.manager
	// A half-made or half-removed worktree may hold anything, and the entry of
	// one that someone deleted keeps its branch from being checked out again.
	if t.checkout.Dir != "" || t.Head.ID != "" {
		if err := m.deleteAt(t.Dir); err != nil {
			return err
		}
	}
	if t.Head.ID != "" {
		if err := t.checkBranchIsFree(); err != nil {
			return err
		}
	}
	t.state = taskState{}
	if t.checkout, err = m.takeSpare(t.Dir, target.ID); err != nil {
		return err
	}
	if t.Head.ID == "" {
		t.Fresh, t.Head = true, target
		err = t.checkout.SwitchToNew(t.Branch, target.ID)
	} else {
		t.state.Base, err = claimed, t.checkout.SwitchTo(t.Branch)
	}
	if err != nil {
		return err
	}
	if err := keepIndex(t.checkout); err != nil {
		return err
	}
	if err := t.findBase(target); err != nil {
		return err
	}
	if err := t.save(); err != nil {
		return err
	}
	return os.Remove(t.path(spareMark))
}

func (t *Task) checkBranchIsFree() error {
	other, err := t.checkedOutElsewhere()
	switch {
	case err != nil || other.Dir == "":
		return err
	case !gitcore.Exists(other.Dir):
		return gitcore.Refuse("GIT-001", "the task's worktree was last at %s; move it to %s or, if it is deleted, run `git worktree prune`", other.Dir, t.Dir)
	case strings.HasPrefix(filepath.Base(other.GitDir), sparePrefix):
		return gitcore.Refuse("GIT-001", "the task's worktree is at %s; move it to %s", other.Dir, t.Dir)
	}
	return gitcore.Refuse("GIT-001", "branch %s is checked out in %s; switch to another branch there", t.Branch, other.Dir)
}

// deleteAt removes the worktree at dir, if there is one or an entry for one.
func (m *Manager) deleteAt(dir string) error {
	stale, found, err := m.repo.FindWorktree(dir)
	if err != nil || !found {
		return err
	}
	return stale.Delete()
}

func (t *Task) reopen(target gitcore.Commit) error {
	if err := t.checkout.Link(); err != nil {
		return err
	}
	if branch, err := t.checkout.Branch(); err != nil {
		return err
	} else if branch != t.Branch || t.Head.ID == "" {
		return gitcore.Refuse("GIT-001", "%s is not on the task's branch; run `git switch -C %s` there to keep what it holds", t.Dir, t.Branch)
	}
	if err := t.findBase(target); err != nil {
		return err
	}
	// The worktree's own index may hide changes behind assume-unchanged.
	return t.checkout.WithIndex(t.path(headIndex)).LoadIndex(t.tracked()...)
}

// tracked is the trees whose files count even if they are ignored.
func (t *Task) tracked() []gitcore.OID {
	trees := []gitcore.OID{t.Head.Tree}
	if t.checkout.MergeHead() != "" {
		trees = []gitcore.OID{t.Base.Tree, t.Head.Tree}
	}
	if t.state.Carried != "" && t.findTree(t.state.Carried) == nil {
		trees = append(trees, t.state.Carried)
	}
	return trees
}

// Tampered describes how HEAD or the .git pointer differs from what we left
// (GIT-004), or returns "". It puts the pointer back.
func (t *Task) Tampered() (string, error) {
	if !t.checkout.Linked() {
		if err := t.checkout.Link(); err != nil {
			return err.Error(), nil //nolint:nilerr // the failure is the finding
		}
		return "the worktree's .git pointer was changed, and has been put back", nil
	}
	branch, err := t.checkout.Branch()
	if err != nil {
		return "", err
	}
	if branch != t.Branch {
		return "the worktree's HEAD was switched to " + cmp.Or(branch, "a detached commit"), nil
	}
	head, err := t.manager.repo.Resolve(t.checkout.HeadRef())
	if err != nil || head == t.Head.ID {
		return "", err
	}
	return fmt.Sprintf("the worktree's HEAD moved from %s to %s; only the runner commits", t.Head.ID.Short(), head.Short()), nil
}

const stateNote = "state"

func (t *Task) path(name string) string { return filepath.Join(t.checkout.GitDir, name) }

func (t *Task) save() error { return t.Save(stateNote, t.state) }

// Save keeps a JSON note for as long as the worktree exists, out of a confined agent's reach.
func (t *Task) Save(name string, note any) error { return saveNote(t.checkout, name, note) }

// Load reads a note, and leaves it untouched if there is none.
func (t *Task) Load(name string, note any) error { return loadNote(t.checkout, name, note) }

func (t *Task) checkedOutElsewhere() (gitcore.Checkout, error) {
	all, err := t.manager.repo.Worktrees()
	for _, c := range all {
		branch, _ := c.Branch() // an entry that is being removed holds no branch
		operation, _ := c.Operation(t.Branch)
		if c.Dir != t.Dir && c.GitDir != t.checkout.GitDir && (branch == t.Branch || operation != "") {
			return c, nil
		}
	}
	return gitcore.Checkout{}, err
}
