package worktree_test

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"pgregory.net/rapid"

	"sdj/gitcore"
	"sdj/testrepo"
	"sdj/worktree"
)

// queueRig lands hand-made commits on main.
type queueRig struct {
	*testrepo.Repo
	t    *testing.T
	repo *gitcore.Repo
}

func newQueueRig(t *testing.T) queueRig {
	r := testrepo.New(t)
	return queueRig{r, t, r.Open()}
}

func (r queueRig) queue(options worktree.QueueOptions) *worktree.Queue {
	options.Setup = func([]string) worktree.Action { return nil }
	options.Patience, options.Waiting = time.Minute, func(error) {}
	if options.Publish == nil {
		options.Publish = func(_ []worktree.Landed, move func() error) error { return move() }
	}
	return worktree.NewQueue(worktree.NewManager(r.repo, worktree.Options{Project: "p"}).Target("main"), options)
}

// landing is a commit on top of main that writes the task's name to a file.
func (r queueRig) landing(task, file string) worktree.Landing {
	base, baseErr := r.repo.ReadCommit("refs/heads/main")
	batch := r.repo.NewBatch()
	tree, treeErr := batch.EditTree(base.Tree, []gitcore.Change{{Path: file, New: gitcore.Entry{Mode: gitcore.ModeFile, ID: batch.Blob([]byte(task))}}})
	flushErr := batch.Flush()
	head, err := r.repo.WriteCommit(r.t.Context(), gitcore.NewCommit{Tree: tree, Parents: []gitcore.OID{base.ID}, Message: task})
	if err := errors.Join(baseErr, treeErr, flushErr, err); err != nil {
		r.t.Fatal(err)
	}
	return worktree.Landing{Task: task, Head: head, Base: base.ID, Message: task, Admit: func([]gitcore.Change) error { return nil }}
}

func (r queueRig) landTogether(q *worktree.Queue, landings []worktree.Landing) ([]gitcore.OID, []error) {
	merges, errs := make([]gitcore.OID, len(landings)), make([]error, len(landings))
	var all sync.WaitGroup
	gate := q.Expect()
	for i, landing := range landings {
		arrived := q.Expect()
		all.Go(func() { merges[i], errs[i] = q.Land(r.t.Context(), landing, 0, arrived) })
	}
	gate()
	all.Wait()
	return merges, errs
}

// GIT-002: whatever fails, conflicts, is withdrawn or moves the target, the
// innocent land once each, and the target only ever moves to a verified tree.
func TestQueueLandsExactlyTheInnocent(t *testing.T) {
	kinds := rapid.SliceOfN(rapid.SampledFrom([]string{"good", "good", "good", "bad", "rival", "conflict", "withdrawn"}), 1, 9)
	moves := rapid.SliceOfN(rapid.IntRange(1, 6), 0, 2)
	for seed := range 12 {
		t.Run(fmt.Sprint(seed), func(t *testing.T) { checkQueue(t, kinds.Example(seed), moves.Example(seed)) })
	}
}

// checkQueue lets the user commit during the runs of the checks that moves lists.
func checkQueue(t *testing.T, kinds []string, moves []int) {
	r := newQueueRig(t)
	runs, verified := 0, map[string]bool{}
	verify := func(_ context.Context, site worktree.Site) error {
		if runs++; slices.Contains(moves, runs) {
			r.Write(fmt.Sprint("user", runs), "")
			r.Commit("user")
		}
		bad, _ := filepath.Glob(site.Dir + "/bad*")
		if rivals, _ := filepath.Glob(site.Dir + "/rival*"); len(bad) > 0 || len(rivals) > 1 {
			return &worktree.CheckError{Err: errors.New("red")}
		}
		verified[r.At(site.Dir).Git("rev-parse", "HEAD^{tree}")] = true
		return nil
	}
	q := r.queue(worktree.QueueOptions{
		Verify: func([]string) worktree.Action { return verify },
		Publish: func(landed []worktree.Landed, move func() error) error {
			if i := slices.IndexFunc(landed, func(l worktree.Landed) bool { return strings.HasPrefix(l.Task, "withdrawn") }); i >= 0 {
				return &worktree.WithdrawnError{Task: landed[i].Task}
			}
			err := move()
			if err == nil && !verified[r.Git("rev-parse", "main^{tree}")] {
				t.Error("the target moved to a tree that was not verified")
			}
			return err
		},
	})
	var landings []worktree.Landing
	offered, landed := map[string]int{}, map[string]int{}
	for i, kind := range kinds {
		offered[kind]++
		file := fmt.Sprint(kind, i)
		if kind == "conflict" {
			file = kind
		}
		landings = append(landings, r.landing(fmt.Sprint(kind, i), file))
	}
	merges, errs := r.landTogether(q, landings)
	history := r.Git("log", "--first-parent", "--format=%H %P", "main")
	for i, l := range landings {
		if on := strings.Count(history, string(l.Head.ID)); on > 1 || (on == 1) != (errs[i] == nil) || !strings.Contains(history, string(merges[i])) {
			t.Errorf("%s is merged %d times, and was told %v", l.Task, on, errs[i])
		} else {
			landed[kinds[i]] += on
		}
	}
	for kind, want := range map[string]int{"good": offered["good"], "rival": min(offered["rival"], 1), "conflict": min(offered["conflict"], 1), "bad": 0, "withdrawn": 0} {
		if landed[kind] != want {
			t.Errorf("%d %s tasks of %v landed, want %d: %v", landed[kind], kind, kinds, want, errs)
		}
	}
	if status := r.Git("status", "--porcelain"); status != "" {
		t.Errorf("the checkout is left with %s", status)
	}
}

// GIT-002
func TestQueueFindsTheTargetWhereverItIs(t *testing.T) {
	r := newQueueRig(t)
	q := r.queue(worktree.QueueOptions{})
	land := func(file string) error {
		_, err := q.Land(t.Context(), r.landing("add "+file+r.Git("rev-parse", "main"), file), 0, func() {})
		return err
	}
	r.Git("switch", "-qc", "side")
	if err := land("nowhere"); err != nil || gitcore.Exists(r.Path("nowhere")) {
		t.Fatalf("with main checked out nowhere: %v", err)
	}
	linked := r.At(r.Path("../linked"))
	r.Git("worktree", "add", "-q", linked.Dir, "main")
	linked.Shell("rm README.md; echo mine >staged; git add staged; touch -t 200001010000 nowhere")
	if err := land("linked"); err != nil || !gitcore.Exists(linked.Path("linked")) {
		t.Fatalf("with main in a linked worktree: %v", err)
	}
	linked.Shell("git update-index --assume-unchanged linked; echo hidden >>linked")
	for _, file := range []string{"linked", "README.md", "staged", "staged/below"} {
		if _, dirty := errors.AsType[*worktree.DirtyError](land(file)); !dirty {
			t.Errorf("landing %s over the user's change was not refused", file)
		}
	}
	if _, err := q.Land(t.Context(), r.landing("again", "nowhere"), 0, func() {}); err != nil {
		t.Errorf("over a file that was only touched: %v", err)
	}
	if status := linked.Git("status", "--porcelain"); status != " D README.md\nA  staged" {
		t.Errorf("the user's changes are now:\n%s", status)
	}
}

// GIT-002: a stack that has reached the target is not merged again when only its record fails.
func TestQueueNeverMergesTwice(t *testing.T) {
	r := newQueueRig(t)
	failure := gitcore.ErrRefMoved
	q := r.queue(worktree.QueueOptions{Publish: func(_ []worktree.Landed, move func() error) error {
		defer func() { failure = nil }()
		return errors.Join(move(), failure)
	}})
	_, errs := r.landTogether(q, []worktree.Landing{r.landing("a", "a.txt")})
	if merges := r.Git("rev-list", "--merges", "--count", "main"); errs[0] == nil || merges != "1" {
		t.Errorf("%s merges, and the error %v", merges, errs[0])
	}
}
