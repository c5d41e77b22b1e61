package gitcore_test

import (
	"errors"
	"fmt"
	"os"
	"testing"

	"sdj/gitcore"
	"sdj/testrepo"
)

// STA-001: a ref never moves to objects that a gc has taken, and a gc that is at work cannot take them afterwards.
func TestUpdateRefsSecuresNewObjects(t *testing.T) {
	r := testrepo.New(t)
	repo := r.Open()
	write := func(text string) (gitcore.RefUpdate, error) {
		watch, batch := repo.WatchGC(), repo.NewBatch()
		tree, treeErr := batch.EditTree("", []gitcore.Change{{Path: "f", New: gitcore.Entry{Mode: gitcore.ModeFile, ID: batch.Blob([]byte(text))}}})
		id, err := batch.Commit(gitcore.NewCommit{Tree: tree, Message: text})
		return gitcore.RefUpdate{Name: "refs/test/" + text, New: id, Written: &watch}, errors.Join(treeErr, err, batch.Flush())
	}
	host, _ := os.Hostname()
	r.Write(".git/gc.pid", fmt.Sprint(os.Getpid(), " ", host))

	lost, err := write("lost")
	r.Git("prune")
	if err = errors.Join(err, repo.UpdateRefs(lost)); !errors.Is(err, gitcore.ErrPruned) || r.Git("for-each-ref", "refs/test") != "" {
		t.Fatalf("a move to pruned objects gave %v", err)
	}

	kept, err := write("kept")
	if err := errors.Join(err, repo.UpdateRefs(kept)); err != nil {
		t.Fatal(err)
	}
	r.Git("update-ref", "-d", kept.Name) // as a gc saw it that began before the move
	r.Git("repack", "-qad")
	r.Git("prune")
	if got := r.Git("show", string(kept.New)+":f"); got != "kept" {
		t.Errorf("the file holds %q", got)
	}
}
