package worktree

import (
	"cmp"
	"errors"

	"sdj/gitcore"
)

// ErrStranded turns away a branch whose base the target no longer has. Merging
// it would bring back commits that were taken off the target, or were never on it.
var ErrStranded = errors.New("the target no longer has the commit that the work builds on")

func (t *Task) findBase(target gitcore.Commit) error {
	repo, newest := t.manager.repo, t.Head.ID
	if t.checkout.Dir != "" {
		newest = cmp.Or(t.checkout.MergeHead(), newest)
	}
	base, err := repo.MergeBase(newest, target.ID)
	if err != nil {
		return err
	}
	if t.Stranded, err = t.startedOffTarget(newest, base); err != nil {
		return err
	}
	if !t.Stranded {
		t.state.Base = base
	}
	if t.state.Base == "" {
		return gitcore.Refuse("GIT-001", "branch %s shares no history with the target; rename or delete it", t.Branch)
	}
	t.Base, err = repo.ReadCommit(string(t.state.Base))
	return err
}

// startedOffTarget reports whether the branch still builds on the noted base, and the target
// does not. A person who has rebased the branch, or merged the new target into it, has settled that.
func (t *Task) startedOffTarget(newest, common gitcore.OID) (bool, error) {
	repo := t.manager.repo
	if t.state.Base == "" || t.state.Base == common {
		return false, nil
	}
	if builtOn, err := repo.Contains(newest, t.state.Base); err != nil || !builtOn || common == "" {
		return builtOn, err
	}
	return repo.IsAncestor(common, t.state.Base)
}

// replay is the merge that carries only the task's own change over to the target.
func (t *Task) replay(target gitcore.Commit) (inflow, error) {
	return t.inflow(func(work Work) (gitcore.Merge, error) {
		return t.manager.mergeTrees(t.Base.ID, work.Tree, target.Tree)
	})
}

// lineage is commits that the target is known to have. While only the queue
// moves the target, it spares asking Git.
type lineage struct {
	tip     gitcore.OID
	commits map[gitcore.OID]bool
}

func (l *lineage) has(repo *gitcore.Repo, tip, commit gitcore.OID) (has bool, err error) {
	if tip != l.tip {
		l.tip, l.commits = tip, map[gitcore.OID]bool{tip: true}
	}
	if !l.commits[commit] {
		l.commits[commit], err = repo.IsAncestor(commit, tip)
	}
	return l.commits[commit], err
}

func (l *lineage) advance(tip gitcore.OID) { l.tip, l.commits[tip] = tip, true }
