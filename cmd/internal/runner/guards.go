package runner

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sdj/cmd/internal/config"
	"sdj/events"
	"sdj/gitcore"
	"sdj/protect"
	"sdj/protect/confine"
	"sdj/worktree"
)

// change is a task's work as the guards see it.
type change struct {
	worktree.Work
	novel      []gitcore.Change // what the target lacks, and no human has allowed
	nothingNew bool             // the target has all of it
	protected  []string
	empty      bool        // there is nothing to merge
	passed     gitcore.OID // a tree that is known to pass the checks
	message    string
}

func (j *job) capture() (c change, err error) {
	if c.Work, err = j.tree.Capture(); err != nil {
		return c, err
	}
	return j.inspect(c.Work)
}

func (j *job) inspect(work worktree.Work) (c change, err error) {
	tip, err := j.target.Tip()
	if err != nil {
		return c, err
	}
	c.Work = work
	if c.novel, err = j.tree.Novel(work, tip); err != nil {
		return c, err
	}
	c.nothingNew = len(c.novel) == 0
	c.empty = c.nothingNew && j.tree.Head.ID == j.tree.Base.ID
	c.novel = slices.DeleteFunc(c.novel, func(file gitcore.Change) bool {
		return slices.ContainsFunc(j.memo.Allowed, func(allowed gitcore.Change) bool { return allowed.Path == file.Path && allowed.New == file.New })
	})
	c.protected, err = j.protectedIn(c)
	return c, err
}

// protectedIn lists the protected files that the work touches (SEC-002). Git
// speaks for the files that it tracks, and the scan for the ignored ones.
func (j *job) protectedIn(c change) ([]string, error) {
	novel := gitcore.Paths(c.novel)
	touched := j.protected.Among(novel)
	if j.memo.ProtectedAt == "" {
		return touched, nil
	}
	now, err := j.protected.Scan(j.tree.Dir)
	if err != nil {
		return nil, err
	}
	for _, path := range protect.Changed(j.memo.Protected, now) {
		if slices.Contains(novel, path) || !j.tracked(path, c.Tree, j.tree.Base.Tree, j.memo.ProtectedAt) {
			touched = append(touched, path)
		}
	}
	slices.Sort(touched)
	return slices.Compact(touched), nil
}

func (r *Runner) tracked(path string, trees ...gitcore.OID) bool {
	return slices.ContainsFunc(trees, func(tree gitcore.OID) bool {
		id, _ := r.Repo.Resolve(string(tree) + ":" + path) // in doubt the file counts as changed
		return id != ""
	})
}

// admitMerge is SEC-002's second look, at what the merge would really change.
func (j *job) admitMerge(changes []gitcore.Change) error {
	allowed := gitcore.Paths(j.memo.Allowed)
	touched := slices.DeleteFunc(j.protected.Among(gitcore.Paths(changes)), func(path string) bool { return slices.Contains(allowed, path) })
	if len(touched) > 0 {
		return protectedSetback(touched)
	}
	return nil
}

func protectedSetback(paths []string) *setback {
	return stop(events.BlockProtectedPath, "SEC-002: only a human may change %s", worktree.List(paths))
}

// guard reads the agent's change, and refuses what must not be verified or landed.
func (j *job) guard() (change, error) {
	c, err := j.capture()
	if err != nil {
		return c, err
	}
	if err := j.measure(c); err != nil {
		return c, err
	}
	if err := j.admit(c); err != nil {
		return c, err
	}
	if c.nothingNew && !j.memo.Unchanged && j.memo.HandedOff == "" && (c.empty || !j.entrance.withoutAgent()) {
		detail := fmt.Sprintf("the worktree holds nothing that the target lacks; if the work is there already, run `git sdj unblock %s` and `git sdj complete %[1]s`", j.task.ID)
		if result := j.latest(); result.Phase == string(PhaseEdit) {
			detail = strings.TrimSpace("the agent changed nothing\n" + strings.TrimSpace(result.Detail+"\n"+result.Summary))
		}
		return c, stop(events.BlockNoChanges, "%s", detail)
	}
	return c, nil
}

func (j *job) admit(c change) error {
	if len(c.protected) > 0 {
		return protectedSetback(c.protected)
	}
	if len(c.Nested) > 0 {
		return stop(events.BlockGitState, "GIT-002: a commit here cannot carry changes inside a submodule or another repository: %s",
			worktree.List(c.Nested))
	}
	if err := j.checkSecrets(c); err != nil {
		return err
	}
	if outside := protect.Outside(j.task.Paths, gitcore.Paths(c.novel)); len(outside) > 0 {
		return j.outOfScope(outside)
	}
	if err := j.checkLinks(c); err != nil {
		return err
	}
	return j.checkConflicts(c)
}

func (j *job) outOfScope(outside []string) *setback {
	edit := config.Command{"git", "sdj", "edit", j.task.ID}
	for _, path := range slices.Concat(j.task.Paths, outside[:min(len(outside), 20)]) {
		edit = append(edit, "--path", path)
	}
	return stop(events.BlockOutOfScope, "GIT-002: %s lies outside the task's paths (%s)\n"+
		"`git sdj resume %s` has the agent take that back. To allow it, run `%s` and then `git sdj land %[3]s`.",
		worktree.List(outside), strings.Join(j.task.Paths, ", "), j.task.ID, edit)
}

// checkLinks finds symlinks that pass the checks only because the worktree is still there.
func (j *job) checkLinks(c change) error {
	for _, file := range c.novel {
		if file.New.Mode != gitcore.ModeSymlink {
			continue
		}
		if to, _ := os.Readlink(filepath.Join(j.tree.Dir, file.Path)); filepath.IsAbs(to) && confine.Contains(j.tree.Dir, to) {
			return stop(events.BlockVerifyFailed, "GIT-002: %s links to %s, which goes with the worktree; make it a relative link", file.Path, to).forRepair()
		}
	}
	return nil
}

func (j *job) checkConflicts(c change) error {
	marked, markedErr := j.tree.Unresolved(c.Work)
	if len(marked) > 0 {
		return stop(events.BlockConflict, "GIT-003: conflict markers are left in %s", worktree.List(marked)).forRepair()
	}
	undecided, err := j.tree.Undecided(c.Work)
	if len(undecided) == 0 {
		return errors.Join(markedErr, err)
	}
	if j.entrance == landedByHand && j.blocked != nil && isUnmarkedConflict(*j.blocked) {
		return j.tree.Decided()
	}
	return stop(events.BlockConflict, unmarkedConflict+"%s; put it right in %s, or leave it as Git has left it, and run `git sdj land %s`",
		worktree.List(undecided), j.tree.Dir, j.task.ID)
}

const unmarkedConflict = "GIT-003: no markers show the conflict in "

func isUnmarkedConflict(block events.Block) bool {
	return strings.HasPrefix(block.Detail, unmarkedConflict)
}
