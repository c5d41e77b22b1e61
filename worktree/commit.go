package worktree

import (
	"context"
	"errors"
	"slices"
	"strings"

	"sdj/gitcore"
)

// Launch runs one command at a Site, with text on its standard input.
type Launch func(ctx context.Context, site Site, argv []string, stdin string) error

// SettingsError means that a commit hook tried to change Git's configuration.
type SettingsError struct{ Keys []string }

func (e *SettingsError) Error() string {
	return "a commit hook tried to set " + strings.Join(e.Keys, ", ") + " in the Git config; the change was not applied"
}

// committed reports whether the branch already holds the work.
func (t *Task) committed(work Work) bool {
	return work.Tree == t.Head.Tree && t.checkout.MergeHead() == ""
}

// Hooked is the work and its message as the commit hooks left them.
type Hooked struct {
	Work
	Message string
	Left    Leftovers
}

// RunHooks puts the work through the repository's commit hooks. They run under a real
// `git commit` in a Shadow, so several tasks can do so at once, and nothing is committed yet.
func (t *Task) RunHooks(ctx context.Context, work Work, message string, launch Launch) (h Hooked, err error) {
	h = Hooked{Work: work, Message: message}
	if hooked, err := t.checkout.HasCommitHooks(); err != nil || !hooked || t.committed(work) {
		return h, err
	}
	if h.Work, err = t.restock(work); err != nil {
		return h, err
	}
	var made gitcore.Commit
	h.Left, err = t.Preserve(h.Work, func() (err error) {
		made, err = t.commitInShadow(ctx, h.Work, message, launch)
		return err
	})
	if h.Message = made.Message; err != nil || made.Tree == h.Tree {
		return h, err
	}
	byHooks, err := t.manager.repo.DiffTrees(h.Tree, made.Tree)
	if err != nil {
		return h, err
	}
	if err := t.apply(h.Work, byHooks); err != nil {
		return h, err
	}
	h.Left.Undone = without(h.Left.Undone, gitcore.Paths(byHooks))
	h.Work, err = t.Capture()
	return h, err
}

func (t *Task) commitInShadow(ctx context.Context, work Work, message string, launch Launch) (made gitcore.Commit, err error) {
	const index = "sdj-commit-index"
	if err := t.indexOf(work, index); err != nil {
		return made, err
	}
	shadow, err := t.checkout.WithIndex(t.path(index)).Shadow()
	if err != nil {
		return made, err
	}
	defer func() { err = errors.Join(err, shadow.Close()) }()
	hookErr := launch(ctx, Site{Dir: t.Dir, Shadow: shadow.Dir}, shadow.CommitCommand(), message)
	keys, err := shadow.ChangedSettings()
	if len(keys) > 0 {
		return made, &SettingsError{keys}
	}
	if err := errors.Join(hookErr, err); err != nil {
		return made, err
	}
	return shadow.TakeCommit(work.Tree)
}

// indexOf writes an index that holds the captured work.
func (t *Task) indexOf(work Work, name string) error {
	if err := linkIndex(t.path(workIndex), t.path(name)); err != nil || work.files == work.Tree {
		return err
	}
	return t.checkout.WithIndex(t.path(name)).ResetIndex(work.Tree)
}

// Commit puts the captured work on the task's branch.
func (t *Task) Commit(ctx context.Context, work Work, message string) error {
	if t.committed(work) {
		return nil
	}
	work, err := t.restock(work)
	if err != nil {
		return err
	}
	commit, err := t.manager.repo.WriteCommit(ctx, gitcore.NewCommit{
		Tree:    work.Tree,
		Parents: []gitcore.OID{t.Head.ID, t.checkout.MergeHead()},
		Message: t.WithTrailer(message),
	})
	if err != nil {
		return err
	}
	if err := t.indexOf(work, headIndex); err != nil {
		return err
	}
	if err := t.moveHead(commit, &work.gc); err != nil {
		return err
	}
	t.state.Conflicts, t.state.Carried = nil, ""
	return errors.Join(t.checkout.SetMergeHead(""), linkIndex(t.path(headIndex), t.path(realIndex)), t.save())
}

// restock stores the work again if a gc may have pruned it while it was checked.
func (t *Task) restock(work Work) (Work, error) {
	if !t.manager.repo.CollectedSince(work.gc) {
		return work, nil
	}
	again, err := t.Capture()
	if err == nil && again.Tree != work.Tree {
		err = errors.New("the files changed after they were checked")
	}
	return again, err
}

func (t *Task) moveHead(to gitcore.Commit, written *gitcore.GCWatch) error {
	err := t.manager.repo.UpdateRefs(gitcore.RefUpdate{Name: gitcore.BranchRef(t.Branch), Old: t.Head.ID, New: to.ID, Written: written})
	if err == nil {
		t.Head = to
	}
	return err
}

// WithTrailer makes sure that a message names the task.
func (t *Task) WithTrailer(message string) string {
	trailer := TrailerLine(t.manager.Project, t.id)
	if hasLine(message, trailer) {
		return message
	}
	return strings.TrimRight(message, "\n") + "\n\n" + trailer + "\n"
}

func hasLine(text, line string) bool { return slices.Contains(strings.Split(text, "\n"), line) }

// CommittedChanges lists what each of the branch's own commits changed,
// also where a later one undid it.
func (t *Task) CommittedChanges() (all []gitcore.Change, err error) {
	if t.Head.ID == t.Base.ID {
		return nil, nil
	}
	repo := t.manager.repo
	commits, err := repo.Commits(t.Base.ID, t.Head.ID)
	for _, commit := range commits {
		if len(commit.Parents) != 1 {
			continue
		}
		parent, parentErr := repo.ReadCommit(string(commit.Parents[0]))
		changes, diffErr := repo.DiffTrees(parent.Tree, commit.Tree)
		all, err = append(all, changes...), errors.Join(err, parentErr, diffErr)
	}
	return all, err
}
