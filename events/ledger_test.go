package events

import (
	"errors"
	"fmt"
	"os"
	"reflect"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"sdj/gitcore"
	"sdj/testrepo"
)

func TestMain(m *testing.M) { testrepo.Main(m) }

// fataler is what testing.T and rapid.T have in common.
type fataler interface {
	Helper()
	Fatalf(format string, args ...any)
}

func must(t fataler, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

func equal[T any](t fataler, got, want T) {
	t.Helper()
	if !reflect.DeepEqual(got, want) {
		t.Fatalf("got  %+v\nwant %+v", got, want)
	}
}

func open(t fataler, repo *gitcore.Repo, project string, options Options) *Ledger {
	t.Helper()
	l, err := Open(repo, project, options)
	must(t, err)
	return l
}

func task(id string, needs ...string) Task {
	t := NewTask("Task " + id)
	t.ID, t.Needs = id, needs
	return t
}

func add(t fataler, l *Ledger, tasks ...Task) {
	t.Helper()
	drafts := make([]Draft, len(tasks))
	for i := range tasks {
		drafts[i].Task = tasks[i]
	}
	must(t, l.Update("sam", func(tx *Tx) error { _, err := tx.Import(drafts); return err }))
}

func record(t fataler, l *Ledger, kind Type, id, msg string) {
	t.Helper()
	_, err := l.Append(Event{Type: kind, Task: id, By: "sam", Msg: msg})
	must(t, err)
}

// picture is all that a reader can see of a ledger.
type picture struct {
	Entries []Entry
	Events  [][]Event
	Results [][]Result
}

func look(t fataler, l *Ledger) (p picture) {
	t.Helper()
	must(t, l.View(func(s *State) error {
		p.Entries = s.Entries()
		for _, e := range p.Entries {
			log, err := s.Events(e.ID)
			must(t, err)
			results, err := s.Results(e.ID)
			must(t, err)
			p.Events, p.Results = append(p.Events, log), append(p.Results, results)
		}
		return nil
	}))
	return p
}

// STA-001: ledger order, never clock order.
func TestOrderIgnoresTheClock(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		r := testrepo.New(t, "--object-format="+format)
		repo, clock := r.Open(), time.Now()
		l := open(t, repo, "p", Options{Now: func() time.Time { clock = clock.Add(-time.Hour); return clock }})
		add(t, l, task("a"))
		want := []Type{EventClaim, EventRelease, EventClaim, EventComplete}
		for _, kind := range want {
			record(t, l, kind, "a", "")
		}
		must(t, os.RemoveAll(repo.StateDir("cache")))
		p := look(t, open(t, repo, "p", Options{}))
		equal(t, p.Entries[0].State, Done)
		for i, e := range p.Events[0] {
			equal(t, e.Type, want[i])
		}
		equal(t, p.Events[0][3].Time.Before(p.Events[0][0].Time), true)
		r.Git("fsck", "--strict")
	}
}

// STA-001: a writer that does not share our lock loses nothing and wins fairly.
func TestLostRaceIsValidatedAgain(t *testing.T) {
	r := testrepo.New(t)
	l := open(t, r.Open(), "p", Options{})
	add(t, l, task("a"))
	before := r.Git("rev-parse", Ref("p"))
	record(t, l, EventClaim, "a", "")
	claimed := r.Git("rev-parse", Ref("p"))
	r.Git("update-ref", Ref("p"), before)

	calls := 0
	err := l.Update("bob", func(tx *Tx) error {
		calls++
		r.Git("update-ref", Ref("p"), claimed)
		_, err := tx.Append(Event{Type: EventClaim, Task: "a"})
		return err
	})
	equal(t, errors.As(err, new(*gitcore.Refusal)), true)
	equal(t, calls, 2)
	equal(t, look(t, l).Entries[0].Owner, "sam")
}

func TestFailedTransactionLeavesNothing(t *testing.T) {
	l := open(t, testrepo.New(t).Open(), "p", Options{})
	add(t, l, task("a"))
	before := look(t, l)
	err := l.Update("sam", func(tx *Tx) error {
		_, _ = tx.Append(Event{Type: EventClaim, Task: "a"})
		_, _ = tx.Add(task("b", "unknown"))
		return nil
	})
	equal(t, errors.As(err, new(*gitcore.InputError)), true)
	equal(t, look(t, l), before)
}

func TestGoroutinesShareALedger(t *testing.T) {
	repo := testrepo.New(t).Open()
	ledgers := []*Ledger{open(t, repo, "p", Options{}), open(t, repo, "p", Options{})}
	failures := make([]error, 16)
	var group sync.WaitGroup
	for i := range failures {
		group.Go(func() {
			failures[i] = ledgers[i%2].Update("sam", func(tx *Tx) error { _, err := tx.Add(NewTask("T")); return err })
		})
	}
	group.Wait()
	must(t, errors.Join(failures...))
	equal(t, len(look(t, ledgers[0]).Entries), 16)
}

// CFG-002: every string is masked, and a transaction sees its own attachments.
func TestAttachmentsAreMaskedAndOrdered(t *testing.T) {
	r := testrepo.New(t)
	l := open(t, r.Open(), "p", Options{Mask: strings.NewReplacer(`hun"ter2`, "***").Replace})
	add(t, l, task("a"))
	for attempt := 1; attempt <= 3; attempt++ {
		must(t, l.Update("sam", func(tx *Tx) error {
			plan, err := tx.AttachPlan("A", `use hun"ter2`)
			must(t, err)
			_, err = tx.AttachResult(Result{Task: "A", Attempt: attempt, Plan: plan, Checks: []Check{{Output: `\ hun"ter2`}}})
			must(t, err)
			results, err := tx.Results("a")
			equal(t, len(results), attempt)
			return err
		}))
	}
	for i, result := range look(t, l).Results[0] {
		equal(t, result.Attempt, i+1)
		equal(t, result.Checks[0].Output, `\ ***`)
		equal(t, r.Git("show", Ref("p")+":"+result.Plan), "use ***")
	}
}

func TestRunnerOrPersonHoldsTheTask(t *testing.T) {
	l := open(t, testrepo.New(t).Open(), "p", Options{})
	add(t, l, task("a"))
	at := time.Date(2030, 1, 2, 3, 4, 5, 0, time.UTC)
	block := &Block{Reason: BlockRateLimit, Detail: "a\x00b", ResumeAt: &at}
	step := func(e Event) Entry {
		e.Task = "a"
		_, err := l.Append(e)
		must(t, err)
		return look(t, l).Entries[0]
	}
	equal(t, step(Event{Type: EventClaim, By: "bot", Target: "main", Base: "abc", Run: "r1"}).Claim, Claim{"main", "abc", "r1"})
	equal(t, step(Event{Type: EventBlock, By: "bot", Block: block}).Block, block)
	byHand := step(Event{Type: EventUnblock, By: "sam"})
	equal(t, byHand.Claim, Claim{"main", "abc", ""})
	equal(t, byHand.Owner, "sam")
	equal(t, step(Event{Type: EventComplete, By: "sam", MergeCommit: "def"}).MergeCommit, "def")
}

func TestBrokenCacheIsNoError(t *testing.T) {
	repo := testrepo.New(t).Open()
	l := open(t, repo, "p", Options{})
	add(t, l, task("a"), task("b", "a"))
	for _, file := range []string{l.cache.snapshotPath(), l.cache.tailPath()} {
		for _, spoil := range []func([]byte) []byte{
			func(b []byte) []byte { return b[:len(b)/2] },
			func([]byte) []byte { return nil },
			func(b []byte) []byte { b[len(b)-3] ^= 1; return b },
		} {
			record(t, l, EventNote, "a", "n")
			record(t, l, EventNote, "b", "n")
			content, err := os.ReadFile(file)
			must(t, err)
			must(t, os.WriteFile(file, spoil(content), 0o666))
			equal(t, look(t, open(t, repo, "p", Options{})), look(t, l))
		}
	}

	dir := repo.StateDir("cache")
	must(t, os.RemoveAll(dir))
	equal(t, look(t, open(t, repo, "p", Options{KeepCache: true})), look(t, l))
	equal(t, gitcore.Exists(dir), false)

	must(t, os.WriteFile(dir, nil, 0o666)) // a file in its place makes it unwritable, even for root
	record(t, open(t, repo, "p", Options{}), EventClaim, "a", "")
	equal(t, look(t, l).Entries[0].State, Doing)
}

func TestLongChain(t *testing.T) {
	const length = 10_000
	tasks := make([]Task, length)
	for i := range tasks {
		tasks[i] = task(fmt.Sprint("t", i), fmt.Sprint("t", i+1))
	}
	tasks[length-1].Needs = nil
	l := open(t, testrepo.New(t).Open(), "p", Options{})
	add(t, l, tasks...)
	must(t, l.View(func(s *State) error {
		equal(t, s.Summary().CriticalPath, length*DefaultEstimate)
		closure, err := s.Closure("t0")
		must(t, err)
		dependants, err := s.Dependants("t9999")
		equal(t, len(closure), length)
		equal(t, slices.Equal(closure[1:], dependants), true)
		return err
	}))
	err := l.Update("sam", func(tx *Tx) error { _, err := tx.Edit(task("t9999", "t0")); return err })
	equal(t, strings.Contains(fmt.Sprint(err), "cycle") && len(err.Error()) < 500, true)
}
