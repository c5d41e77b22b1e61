package gitcore

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// ErrFilesInTheWay means that a checkout's own changes keep it from following its branch.
var ErrFilesInTheWay = errors.New("local changes would be overwritten")

// Operation names the merge, rebase, bisect or the like that is under way on a
// branch in this checkout, or returns "". A branch under rebase or bisect looks
// as if it were not checked out, yet an --abort would put it back.
func (c Checkout) Operation(branch string) (string, error) {
	for _, sign := range [][2]string{
		{"rebase-merge/head-name", "rebase"}, {"rebase-apply/head-name", "rebase"},
		{"rebase-merge/update-refs", "rebase"}, {"BISECT_START", "bisect"},
	} {
		data, _ := os.ReadFile(filepath.Join(c.GitDir, sign[0]))
		for line := range strings.Lines(string(data)) {
			if name := strings.TrimSpace(line); name == branch || name == BranchRef(branch) {
				return sign[1], nil
			}
		}
	}
	for _, sign := range [][2]string{
		{"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
		{"sequencer", "cherry-pick or revert"}, {"rebase-apply", "git am"},
	} {
		if Exists(filepath.Join(c.GitDir, sign[0])) {
			if current, err := c.Branch(); err != nil || current == branch {
				return sign[1], err
			}
		}
	}
	return "", nil
}

// Advance fast-forwards the branch that is checked out here, and its files with
// it. The files start from the tree filesFrom, which is normally from's.
//
// `git merge --ff-only` would move whichever branch is current when it ends.
// This holds the lock on the named branch and on HEAD while the files change.
// The caller checks for ignored files in the way: Git overwrites those.
func (c Checkout) Advance(branch string, from, to, filesFrom OID) error {
	updates := []RefUpdate{{Name: BranchRef(branch), Old: from, New: to}}
	attempt := func() error { return c.advance(branch, updates, filesFrom) }
	err := retryLocked(attempt)
	if stderrHas(err, "not uptodate") { // perhaps only the index's timestamps are stale
		if refreshErr := c.git("update-index", "-q", "--refresh").run(); refreshErr == nil || exitedWith(refreshErr, 1) {
			err = retryLocked(attempt)
		}
	}
	if stderrHas(err, "not uptodate") || stderrHas(err, "would be overwritten") || stderrHas(err, "would be removed") ||
		stderrHas(err, "would lose untracked") || stderrHas(err, "resolve your current index") {
		return fmt.Errorf("%w: %w", ErrFilesInTheWay, err)
	}
	return c.repo.explainUpdate(err, updates)
}

func (c Checkout) advance(branch string, updates []RefUpdate, filesFrom OID) error {
	request, err := c.repo.transaction(updates)
	if err != nil {
		return err
	}
	refs := &coprocess{command: c.git("update-ref", "-m", "sdj: land", "--stdin")}
	if err := refs.exchange(request+"prepare\n", "prepare: ok\n"); err != nil {
		return err
	}
	defer refs.close() // without a commit, this aborts
	if current, err := c.Branch(); err != nil || current != branch {
		return errors.Join(err, ErrRefMoved)
	}

	// One process updates the files and then tells the transaction to commit,
	// so that both happen even if we are killed in between.
	const script = `alias.sdj-advance=!f() { git read-tree -m -u "$1" "$2" && echo commit; }; f`
	files := c.git("sdj-advance", string(filesFrom), string(updates[0].New)).config(script)
	var stderr strings.Builder
	cmd := files.build(context.Background())
	cmd.Stdout, cmd.Stderr = refs.in, &stderr
	cmd.ExtraFiles = []*os.File{refs.outPipe} // keeps the answer from killing update-ref by SIGPIPE
	if err := files.explain(cmd.Run(), stderr.String()); err != nil {
		return err
	}
	return refs.exchange("", "commit: ok\n")
}
