// Package report sums up a night's work from the ledger, as text, Markdown or
// one HTML page.
package report

import (
	"cmp"
	"slices"
	"time"

	"sdj/cmd/internal/view"
	"sdj/events"
)

// Report is what happened in a period, and what needs a human now.
type Report struct {
	Project string     `json:"project"`
	Since   *time.Time `json:"since"` // nil if there never was a run: all history counts
	Until   time.Time  `json:"until"`
	Runs    []*Run     `json:"runs"`
	events.Summary

	Landed    []Task `json:"landed"`
	Unchanged []Task `json:"unchanged"`
	Closed    []Task `json:"closed"` // milestones, reviews, and tasks completed or cancelled by hand
	Blocked   []Task `json:"blocked"`
	Stuck     []Task `json:"stuck"`
	Doing     []Task `json:"doing"`
	Handoffs  []Task `json:"handoffs"`
	Undone    []Task `json:"undone"`

	Cost      events.Bill `json:"cost"`
	ElapsedMS int64       `json:"elapsed_ms"` // while at least one run was going
	WorkMS    int64       `json:"work_ms"`    // summed over attempts
	Attempts  []Attempt   `json:"attempts"`

	tasks []events.Entry
}

// Task is one task's part in a report.
type Task struct {
	events.Entry
	Merge   string          `json:"merge_commit,omitempty"`
	Summary string          `json:"summary,omitempty"`
	Handoff string          `json:"handoff,omitempty"`
	Reason  string          `json:"reason,omitempty"` // why it was closed or undone
	Revert  string          `json:"reverted_by,omitempty"`
	Behind  string          `json:"behind,omitempty"`  // a blocked or cancelled task that holds it up
	Because events.Status   `json:"because,omitempty"` // the state of that task
	Next    string          `json:"next,omitempty"`
	Stat    events.DiffStat `json:"stat,omitzero"`
	WorkMS  int64           `json:"work_ms"`
}

// Attempt is one member's turn at a task, with the checks that followed.
type Attempt struct {
	Task     string         `json:"task"`
	Member   string         `json:"member"`
	Phase    string         `json:"phase"`
	Outcome  events.Outcome `json:"outcome"`
	Started  time.Time      `json:"started"`
	Finished time.Time      `json:"finished"`
}

// Options say what to report on. A zero Since means the last run.
type Options struct {
	Project    string
	Since, Now time.Time
	Mask       func(string) string
}

type gatherer struct {
	*Report
	options Options
	results map[string][]events.Result
	covered map[string]bool // by run: whether it is in the period
}

// Gather reads a report from the ledger.
func Gather(s *events.State, options Options) (*Report, error) {
	log, err := s.EventsAfter(0)
	if err != nil {
		return nil, err
	}
	results, err := s.AllResults()
	if err != nil {
		return nil, err
	}
	g := gatherer{
		Report:  newReport(s, options),
		options: options, results: results, covered: map[string]bool{},
	}
	byTask := map[string][]events.Event{}
	for _, e := range g.period(log) {
		if !e.Imported {
			byTask[e.Task] = append(byTask[e.Task], e)
		}
	}
	for i := range g.tasks {
		t := &g.tasks[i]
		t.Title = options.Mask(t.Title)
		if len(byTask[t.ID]) > 0 || t.State == events.Blocked || t.State == events.Doing {
			g.add(*t, byTask[t.ID])
		}
	}
	g.addStuck(s.Stuck())
	g.ElapsedMS = elapsed(g.Runs, options.Since).Milliseconds()
	slices.SortStableFunc(g.Attempts, func(a, b Attempt) int { return a.Started.Compare(b.Started) })
	return g.Report, nil
}

func newReport(s *events.State, options Options) *Report {
	none := []Task{}
	return &Report{
		Project: options.Project, Until: options.Now.UTC().Truncate(time.Second), Summary: s.Summary(), tasks: s.Ordered(),
		Landed: none, Unchanged: none, Closed: none, Blocked: none, Stuck: none, Doing: none, Handoffs: none, Undone: none,
		Runs: []*Run{}, Attempts: []Attempt{},
	}
}

// period settles which runs count, and returns the events that do.
func (g *gatherer) period(log []events.Event) []events.Event {
	runs := runsIn(log)
	if since := g.options.Since; !since.IsZero() {
		g.Since = new(since.UTC())
		g.Runs = append(g.Runs, slices.DeleteFunc(runs, func(run *Run) bool { return run.Finished.Before(since) })...)
		return slices.DeleteFunc(log, func(e events.Event) bool { return e.Time.Before(since) })
	}
	if len(runs) == 0 {
		return log
	}
	first := lastNight(runs)
	g.Since = new(log[first].Time)
	for _, run := range runs {
		if g.covered[run.ID] = run.first >= first; g.covered[run.ID] {
			g.Runs = append(g.Runs, run)
		}
	}
	return log[first:]
}

func (g *gatherer) inPeriod(r events.Result) bool {
	if covered, known := g.covered[r.Run]; known {
		return covered
	}
	return g.Since == nil || !later(r.Started, r.Finished).Before(*g.Since)
}

// add files a task under every heading that applies, given its events in the period.
func (g *gatherer) add(entry events.Entry, log []events.Event) {
	t, unchanged := g.describe(entry)
	closed := false
	for _, e := range log {
		switch e.Type {
		case events.EventComplete, events.EventCancel:
			closed, t.Reason = true, g.options.Mask(e.Msg)
		case events.EventReopen:
			g.Undone = append(g.Undone, Task{Entry: entry, Reason: g.options.Mask(e.Msg), Revert: e.Reverted})
			closed, t.Reason = false, ""
		}
	}
	switch {
	case t.State == events.Blocked:
		g.Blocked = append(g.Blocked, t)
	case t.State == events.Doing:
		g.Doing = append(g.Doing, t)
	case !closed:
		return
	case t.Merge != "":
		g.Landed = append(g.Landed, t)
	case t.State == events.Done && unchanged:
		g.Unchanged = append(g.Unchanged, t)
	default:
		g.Closed = append(g.Closed, t)
	}
	if t.Handoff != "" || t.Block != nil && t.Block.Reason == events.BlockProtectedPath {
		g.Handoffs = append(g.Handoffs, t)
	}
}

// describe reads a task's results, and bills those of the period.
func (g *gatherer) describe(entry events.Entry) (t Task, unchanged bool) {
	t = Task{Entry: entry, Merge: entry.MergeCommit}
	results := g.results[entry.ID]
	t.Summary, t.Handoff = events.Account(results)
	for _, r := range results {
		if r.Outcome == events.OutcomeUnchanged || r.Outcome == events.OutcomeVerified {
			unchanged = r.Outcome == events.OutcomeUnchanged
		}
		if r.Stat.Files > 0 || r.Outcome == events.OutcomeUnchanged {
			t.Stat = r.Stat
		}
		if entry.Block != nil { // an agent that gave up may still have left word
			t.Handoff = cmp.Or(r.Handoff, t.Handoff)
		}
		if g.inPeriod(r) {
			t.WorkMS += g.bill(r)
		}
	}
	t.Summary, t.Handoff = g.options.Mask(t.Summary), g.options.Mask(t.Handoff)
	if entry.Block != nil {
		block := *entry.Block
		block.Detail = g.options.Mask(view.Uncoloured(block.Detail))
		t.Block, t.Next = &block, view.NextStep(g.Project, entry)
	}
	return t, unchanged
}

func (g *gatherer) bill(r events.Result) (ms int64) {
	g.Cost.Add(r)
	if r.Started.IsZero() {
		return 0
	}
	a := Attempt{r.Task, r.Member, r.Phase, r.Outcome, r.Started, later(r.Started, r.Finished)}
	ms = a.Finished.Sub(a.Started).Milliseconds()
	g.Attempts, g.WorkMS = append(g.Attempts, a), g.WorkMS+ms
	return ms
}

func (g *gatherer) addStuck(stuck []events.Stuck) {
	byID := make(map[string]events.Stuck, len(stuck))
	for _, s := range stuck {
		byID[s.ID] = s
	}
	for _, t := range g.tasks {
		if s, found := byID[t.ID]; found {
			g.Stuck = append(g.Stuck, Task{Entry: t, Behind: s.Behind, Because: s.Because})
		}
	}
}

// elapsed is the time from since on that the runs cover, with overlaps counted once.
func elapsed(runs []*Run, since time.Time) (total time.Duration) {
	for _, run := range runs {
		if from := later(since, run.Started); run.Finished.After(from) {
			total, since = total+run.Finished.Sub(from), run.Finished
		}
	}
	return total
}

func later(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}
