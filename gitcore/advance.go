package gitcore

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

// ErrFilesInTheWay means that a checkout's own changes keep it from following its branch.
var ErrFilesInTheWay = errors.New("local changes would be overwritten")

// StaleEntry is the file that an Advance found edited, or "". Git names it even
// where `git status` is silent, as with assume-unchanged.
func StaleEntry(err error) string {
	failed, ok := errors.AsType[*CommandError](err)
	if !ok {
		return ""
	}
	_, rest, _ := strings.Cut(failed.Stderr, "Entry '")
	if name, _, found := strings.Cut(rest, "' not uptodate"); found {
		return name
	}
	return ""
}

// IndexLock is the file that a git command holds while it changes this checkout.
func (c Checkout) IndexLock() string { return filepath.Join(c.GitDir, "index.lock") }

// HoldIndex takes the checkout's index lock, so that no git command can change
// the checkout until release. The holder is a process that ends with its input:
// if we are killed, the lock goes too.
func (c Checkout) HoldIndex() (release func(), err error) {
	holder, err := c.holdIndex()
	return holder.close, err
}

func (c Checkout) holdIndex() (*coprocess, error) {
	const script = `alias.sdj-hold=!f() { trap "" PIPE HUP INT TERM; set -C; ` +
		`true >"$1" || { test -w "${1%/*}" && echo "'$1': File exists" >&2; exit 1; }; echo held; read -r _; exec rm -f "$1"; }; f`
	holder := &coprocess{command: c.git("sdj-hold", c.IndexLock()).config(script)}
	return holder, holder.exchange("", "held\n")
}

// Advance is a fast-forward of the branch that a checkout is on.
type Advance struct {
	Branch   string
	From, To OID
	Written  *GCWatch // see RefUpdate
	Files    OID      // the tree that the files start from, which is normally From's
	// Settle is how long the index stays locked before and after. Git reads HEAD
	// before it takes that lock and writes HEAD after freeing it, so a command in
	// flight needs a moment to finish, or to meet the lock and stop.
	Settle time.Duration
}

// Advance moves the branch and the files with it. It does not wait for a lock.
//
// `git merge --ff-only` would move whichever branch is current when it ends.
// This holds the locks on the index, the named branch and HEAD throughout.
// The caller checks for ignored files in the way: Git overwrites those.
func (c Checkout) Advance(a Advance) error {
	holder, err := c.holdIndex()
	if err != nil {
		return err
	}
	defer holder.close()
	time.Sleep(a.Settle)

	next := c.WithIndex(filepath.Join(c.GitDir, "sdj-next-index"))
	_ = os.Remove(next.index + ".lock") // ours, from a power cut
	defer os.Remove(next.index)
	if err := CopyIndex(filepath.Join(c.GitDir, "index"), next.index); err != nil {
		return err
	}
	updates := []RefUpdate{{Name: BranchRef(a.Branch), Old: a.From, New: a.To, Written: a.Written}}
	err = next.advance(a, updates, holder)
	if stderrHas(err, "not uptodate") { // perhaps only the index's timestamps are stale
		if refreshErr := next.git("update-index", "-q", "--refresh").run(); refreshErr == nil || exitedWith(refreshErr, 1) {
			err = next.advance(a, updates, holder)
		}
	}
	switch {
	case err == nil:
		time.Sleep(a.Settle)
	case stderrHas(err, "not uptodate", "would be overwritten", "would be removed", "would lose untracked", "resolve your current index"):
		return fmt.Errorf("%w: %w", ErrFilesInTheWay, err)
	}
	return c.repo.explainUpdate(err, updates)
}

// advance works on a copy of the index, which then replaces the locked one.
func (c Checkout) advance(a Advance, updates []RefUpdate, holder *coprocess) error {
	refs := &coprocess{command: c.git("update-ref", "-m", "sdj: land", "--stdin")}
	if err := c.repo.prepare(refs, updates); err != nil {
		return err
	}
	defer refs.close() // without a commit, this aborts
	current, branchErr := c.Branch()
	operation, operationErr := c.Operation(a.Branch)
	if err := errors.Join(branchErr, operationErr); err != nil || current != a.Branch || operation != "" {
		return cmp.Or(err, ErrRefMoved)
	}

	// One process updates the files and then tells the transaction to commit,
	// so that both happen even if we are killed in between.
	const script = `alias.sdj-advance=!f() { git read-tree -m -u "$1" "$2" && mv -f "$GIT_INDEX_FILE" "$3" && echo commit; }; f`
	files := c.git("sdj-advance", string(a.Files), string(a.To), filepath.Join(c.GitDir, "index")).config(script)
	var stderr strings.Builder
	cmd := files.build(context.Background())
	cmd.Stdout, cmd.Stderr = refs.in, &stderr
	// These keep the answer from killing update-ref by SIGPIPE, and the index locked.
	cmd.ExtraFiles = []*os.File{refs.outPipe, holder.in}
	if err := files.explain(cmd.Run(), stderr.String()); err != nil {
		return err
	}
	return refs.exchange("", "commit: ok\n")
}
