package worktree

import (
	"cmp"
	"errors"
	"path/filepath"
	"slices"
	"time"

	"sdj/gitcore"
)

// Pure reports whether the worktree holds exactly work's tree and was set up
// for it, so that a check passed here has been passed by that tree.
func (t *Task) Pure(work Work) (bool, error) {
	if len(work.ignored) > 0 || work.files != work.Tree || t.manager.SetupID != "" || gitcore.Exists(t.path("modules")) {
		return false, nil
	}
	config, err := t.manager.repo.Config()
	if err != nil || !config.Bool("core.filemode") || slices.ContainsFunc(work.Changes, t.converted) {
		return false, err
	}
	extra, err := t.scratch().Unindexed()
	return len(extra) == 0, err
}

// converted reports whether a filter or the line endings make a file differ from what is committed.
func (t *Task) converted(change gitcore.Change) bool {
	if change.New.Mode != gitcore.ModeFile && change.New.Mode != gitcore.ModeExecutable {
		return false
	}
	id, err := t.manager.repo.HashFile(filepath.Join(t.Dir, change.Path))
	return err != nil || id != change.New.ID
}

// Leftovers are files in a worktree that will not land.
type Leftovers struct {
	Ignored []string
	Undone  []string    // changed by what Preserve ran, and put back
	Was     gitcore.OID // the tree of the files before that
	BySetup []string
}

// Preserve runs something that may change files, such as the checks, and then
// puts the work back as it was. Meanwhile the work is staged, so that a check
// which asks Git for the files gets the new ones too, and a gc keeps its objects.
func (t *Task) Preserve(work Work, run func() error) (Leftovers, error) {
	t.state.Frozen = frozen{work.files, time.Now()}
	if err := t.save(); err != nil {
		return Leftovers{}, err
	}
	defer t.pulse().Beat()()
	if err := t.stage(work); err != nil {
		return Leftovers{}, err
	}
	runErr := run()
	left, status, err := t.restore(work.files)
	if err == nil {
		err = errors.Join(linkIndex(t.path(asideIndex), t.path(realIndex)), t.disown(status, work.ignored, work.Nested), t.save())
	}
	return left, cmp.Or(err, runErr) // nobody may answer runErr before the work is back; Thaw does that
}

// asideIndex is the real index, while the work is staged in its place.
const asideIndex = "sdj-aside-index"

func (t *Task) stage(work Work) error {
	if linkIndex(t.path(realIndex), t.path(asideIndex)) != nil { // somebody has removed it
		if err := linkIndex(t.path(headIndex), t.path(asideIndex)); err != nil {
			return err
		}
	}
	staged := workIndex
	if work.files != work.Tree { // without what setup made
		staged = "sdj-staged-index"
		if err := t.indexOf(work, staged); err != nil {
			return err
		}
	}
	if err := linkIndex(t.path(staged), t.path(realIndex)); err != nil {
		return err
	}
	// A gc that began before the work was staged does not know of it.
	return t.manager.repo.Secure(work.gc, t.Head.Tree, work.files)
}

// restore makes the files that are not ignored hold a tree. It returns their status before that.
func (t *Task) restore(files gitcore.OID) (left Leftovers, status gitcore.Status, err error) {
	scratch := t.scratch()
	if err := t.state.Byproducts.add(t.checkout, nil); err != nil { // no agent has run since the capture
		return left, status, err
	}
	if status, err = statusWithout(scratch, t.foreign); err != nil {
		return left, status, err
	}
	left = Leftovers{Ignored: status.Ignored, Undone: slices.Concat(status.Changed, status.Deleted), BySetup: gitcore.Paths(t.state.Preparation.Made)}
	if status.Dirty() {
		if left.Was, err = store(scratch, status); err == nil {
			err = scratch.ResetFiles(files)
		}
		if err != nil {
			return left, status, err
		}
	}
	t.state.Frozen = frozen{}
	return left, status, t.save()
}
