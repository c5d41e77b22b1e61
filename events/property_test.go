package events

import (
	"flag"
	"fmt"
	"maps"
	"slices"
	"testing"
	"time"

	"pgregory.net/rapid"

	"sdj/testrepo"
)

func check(t *testing.T, runs int, property func(*rapid.T)) {
	for name, value := range map[string]string{"rapid.checks": fmt.Sprint(runs), "rapid.seed": "1", "rapid.nofailfile": "true"} {
		if f := flag.Lookup(name); f.Value.String() == f.DefValue {
			must(t, f.Value.Set(value))
			defer func() { must(t, f.Value.Set(f.DefValue)) }()
		}
	}
	rapid.Check(t, property)
}

var (
	someID   = rapid.SampledFrom([]string{"a", "b", "c", "d", "e"})
	someType = rapid.SampledFrom([]Type{
		EventClaim, EventClaim, EventComplete, EventComplete, EventBlock, EventUnblock, EventRelease, EventReopen,
		EventCancel, EventNote, EventLink, EventEstimate,
	})
)

func someEstimate(t *rapid.T) Duration {
	return Duration(rapid.IntRange(1, 3).Draw(t, "hours")) * Duration(time.Hour)
}

func someTask(t *rapid.T, id string, among []string) Task {
	made := task(id)
	for _, need := range among {
		if rapid.IntRange(0, 2).Draw(t, "needs "+need) == 2 {
			made.Needs = append(made.Needs, need)
		}
	}
	made.Estimate, made.Priority = someEstimate(t), rapid.IntRange(0, 2).Draw(t, "priority")
	made.Milestone = rapid.IntRange(0, 4).Draw(t, "milestone") == 4
	return made
}

func someEvent(t *rapid.T) Event {
	e := Event{Type: someType.Draw(t, "type"), Task: someID.Draw(t, "task"), By: someID.Draw(t, "by"), Msg: "why", URL: "u"}
	e.Estimate, e.Block = someEstimate(t), &Block{Reason: BlockManual, Detail: rapid.String().Draw(t, "detail")}
	return e
}

// model is the state machine and the graph, written the slow and obvious way.
type model struct {
	tasks  map[string]Task
	states map[string]Status
}

func (m model) ready(id string) bool {
	return m.states[id] == Todo && !slices.ContainsFunc(m.tasks[id].Needs, func(need string) bool {
		return m.states[need] != Done && (m.states[need] != Cancelled || !m.tasks[id].Milestone)
	})
}

func (m model) reaches(from, to string) bool {
	return slices.ContainsFunc(m.tasks[from].Needs, func(need string) bool { return need == to || m.reaches(need, to) })
}

func (m model) next(e Event) (Status, bool) {
	if e.Type == EventNote || e.Type == EventLink || e.Type == EventEstimate {
		return m.states[e.Task], true
	}
	for id, state := range m.states {
		if e.Type == EventReopen && state != Todo && state != Cancelled && m.reaches(id, e.Task) {
			return "", false
		}
	}
	to, ok := map[string]Status{
		"todo claim": Doing, "doing block": Blocked, "blocked unblock": Doing, "doing complete": Done,
		"doing release": Todo, "blocked release": Todo, "done reopen": Todo,
		"todo cancel": Cancelled, "doing cancel": Cancelled, "blocked cancel": Cancelled,
	}[fmt.Sprint(m.states[e.Task], " ", e.Type)]
	return to, ok && (e.Type != EventClaim || m.ready(e.Task))
}

// critical marks the tasks of every longest chain, by trying all chains.
func (m model) critical() map[string]bool {
	marked, longest := map[string]bool{}, Duration(-1)
	var extend func(chain []string, length Duration, candidates []string)
	extend = func(chain []string, length Duration, candidates []string) {
		if length > longest {
			marked, longest = map[string]bool{}, length
		}
		for _, id := range chain {
			marked[id] = marked[id] || length == longest
		}
		for _, id := range candidates {
			if t := m.tasks[id]; !m.states[id].Finished() {
				if t.Milestone {
					t.Estimate = 0
				}
				extend(append(slices.Clip(chain), id), length+t.Estimate, t.Needs)
			}
		}
	}
	extend(nil, 0, slices.Collect(maps.Keys(m.tasks)))
	return marked
}

// STA-001, STA-002, SEL-001.
func TestStateMachineMatchesModel(t *testing.T) {
	check(t, 300, func(t *rapid.T) {
		tx := &Tx{State: &State{unsaved: files{}}, now: time.Now(), mask: func(s string) string { return s }}
		m := model{map[string]Task{}, map[string]Status{}}
		ids := []string{"a", "b", "c", "d", "e"}
		for i, id := range ids {
			m.tasks[id], m.states[id] = someTask(t, id, ids[:i]), Todo
			_, err := tx.Add(m.tasks[id])
			must(t, err)
		}
		for range 60 {
			e := someEvent(t)
			to, allowed := m.next(e)
			_, err := tx.Append(e)
			equal(t, err == nil, allowed)
			if edited := m.tasks[e.Task]; allowed {
				if e.Type == EventEstimate {
					edited.Estimate = e.Estimate
				}
				m.tasks[e.Task], m.states[e.Task] = edited, to
			}
			critical := m.critical()
			for _, got := range tx.Entries() {
				equal(t, fmt.Sprint(got.ID, got.State, got.Ready, got.Critical), fmt.Sprint(got.ID, m.states[got.ID], m.ready(got.ID), critical[got.ID]))
			}
		}
	})
}

func someWrite(t *rapid.T, tx *Tx) (err error) {
	var known []string
	for _, e := range tx.Entries() {
		known = append(known, e.ID)
	}
	switch id := someID.Draw(t, "id"); rapid.IntRange(0, 7).Draw(t, "write") {
	case 7:
		_, err = tx.Edit(someTask(t, id, known))
	case 6:
		_, err = tx.AttachResult(Result{Task: id, Attempt: tx.EventCount()})
	case 5:
		_, err = tx.Add(someTask(t, "", known))
	case 4:
		for i := 0; i < maxTailFiles/2 && err == nil; i++ {
			_, err = tx.Append(Event{Type: EventNote, Task: id, Msg: "filler"})
		}
	default:
		_, err = tx.Append(someEvent(t))
	}
	return err
}

// STA-001: the writer's own state, a reader that catches up, the cache and a
// fold from nothing all agree.
func TestCacheAndFoldAgree(t *testing.T) {
	repo, projects := testrepo.New(t).Open(), 0
	check(t, 10, func(t *rapid.T) {
		projects++
		project := fmt.Sprint("p", projects)
		fresh := func() *Ledger { return open(t, repo, project, Options{}) }
		writers := []*Ledger{fresh(), fresh()}
		add(t, writers[0], task("a"), task("b", "a"), task("c"), task("d", "c"), task("e"))
		for range 25 {
			writer := writers[rapid.IntRange(0, 1).Draw(t, "writer")]
			_ = writer.Update("sam", func(tx *Tx) error { return someWrite(t, tx) }) // refusals are part of the mix
		}
		cached := fresh()
		_, cachedTip := cached.cache.load()
		head, err := cached.store.head()
		must(t, err)
		equal(t, cachedTip, head.ID)

		cold := open(t, repo, project, Options{KeepCache: true})
		report, err := cold.Check()
		must(t, err)
		equal(t, report.Problems, []Problem{})
		want := look(t, cold)
		for _, l := range append(writers, cached) {
			equal(t, look(t, l), want)
		}
	})
}
