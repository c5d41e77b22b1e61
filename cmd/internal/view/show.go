package view

import (
	"fmt"
	"io"
	"strings"
	"time"

	"sdj/events"
	"sdj/gitcore"
	"sdj/worktree"
)

// Detail is everything about one task.
type Detail struct {
	events.Entry
	Body         string             `json:"body"`
	Paths        []string           `json:"paths"`
	Mode         events.Mode        `json:"mode"`
	Capabilities []string           `json:"capabilities"`
	Proficiency  events.Proficiency `json:"proficiency"`
	Review       bool               `json:"review"`
	Approve      bool               `json:"approve"`
	Target       string             `json:"target"`
	Branch       string             `json:"branch"`
	Worktree     string             `json:"worktree"`
	Merge        string             `json:"merge_commit"`
	Results      []events.Result    `json:"results"`
	Dependants   []string           `json:"dependants"`
	Cost         events.Bill        `json:"cost"`
	Events       []events.Event     `json:"events"`

	project    string
	needStates []string
}

// Describe gathers what the ledger has on a task, and where its work is kept.
func Describe(repo *gitcore.Repo, project string, s *events.State, id string) (d Detail, err error) {
	if d.Entry, err = s.Entry(id); err != nil {
		return d, err
	}
	task, err := s.Task(id)
	if err != nil {
		return d, err
	}
	d.Body, d.Mode, d.Proficiency, d.Review, d.Approve = task.Body, task.Mode, task.Proficiency, task.Review, task.Approve
	d.Paths, d.Capabilities = append([]string{}, task.Paths...), append([]string{}, task.Capabilities...)
	d.project, d.Target, d.Merge = project, d.Claim.Target, d.MergeCommit
	d.Branch, d.Worktree = worktree.Branch(project, d.ID), worktree.Dir(repo, project, d.ID)
	for _, id := range d.Needs {
		need, err := s.Entry(id)
		if err != nil {
			return d, err
		}
		d.needStates = append(d.needStates, fmt.Sprintf("%s (%s)", id, need.State))
	}
	if d.Results, err = s.Results(id); err != nil {
		return d, err
	}
	if d.Dependants, err = s.Dependants(id); err != nil {
		return d, err
	}
	d.Cost.Add(d.Results...)
	d.Events, err = s.Events(id)
	return d, err
}

// Show writes a task's standing, its definition, its results and its events.
func Show(w io.Writer, d Detail) {
	fmt.Fprintf(w, "%s: %s\n\n", d.ID, Line(d.Title))
	showFields(w, d)
	if d.Block != nil && d.Block.Detail != "" {
		fmt.Fprintf(w, "\nBlocked (%s)\n%s\n", d.Block.Reason, Indent(d.Block.Detail, "  | "))
	}
	if d.Block != nil {
		fmt.Fprintf(w, "  next: %s\n", NextStep(d.project, d.Entry))
	}
	if d.Body != "" {
		fmt.Fprintf(w, "\n%s\n", Indent(d.Body, "  "))
	}
	for _, result := range d.Results {
		showResult(w, result)
	}
	if d.Cost.Total.Runs > 1 {
		fmt.Fprint(w, "\nIn all: ")
		Bill(w, d.Cost)
	}
	if len(d.Events) > 0 {
		fmt.Fprintln(w)
		Log(w, d.Events)
	}
}

func field(w io.Writer, name string, values ...string) {
	if value := Line(strings.Join(values, ", ")); value != "" {
		fmt.Fprintf(w, "  %-13s %s\n", name, value)
	}
}

func showFields(w io.Writer, d Detail) {
	field(w, "state", append([]string{string(d.State)}, remarks(d.Entry)...)...)
	field(w, "needs", d.needStates...)
	field(w, "needed by", Clip(strings.Join(d.Dependants, ", "), 400))
	field(w, "priority", fmt.Sprint(d.Priority))
	field(w, "estimate", d.Estimate.String())
	field(w, "mode", string(d.Mode))
	field(w, "proficiency", string(d.Proficiency))
	field(w, "capabilities", d.Capabilities...)
	field(w, "paths", d.Paths...)
	if d.Review {
		field(w, "review", "by a second member")
	}
	if d.Approve {
		field(w, "approval", "by a human")
	}
	field(w, "target", d.Target)
	if gitcore.Exists(d.Worktree) {
		field(w, "branch", d.Branch)
		field(w, "worktree", d.Worktree)
	}
	field(w, "merge commit", d.Merge)
}

func showResult(w io.Writer, r events.Result) {
	fmt.Fprintf(w, "\n%s\n", Line(fmt.Sprintf("Attempt %d (%s) by %s: %s", r.Attempt, r.Phase, r.Member, r.Outcome)))
	if !r.Finished.IsZero() {
		field(w, "time", stamp(r.Started)+", for "+r.Finished.Sub(r.Started).Round(100*time.Millisecond).String())
	}
	field(w, "exception", r.Exception)
	field(w, "summary", r.Summary)
	field(w, "handoff", r.Handoff)
	field(w, "verdict", r.Verdict)
	field(w, "detail", Clip(Uncoloured(r.Detail), 400))
	if r.Stat.Files > 0 {
		field(w, "changed", fmt.Sprintf("%s, +%d -%d", Count(r.Stat.Files, "file"), r.Stat.Insertions, r.Stat.Deletions))
	}
	field(w, "files", Clip(strings.Join(r.Files, ", "), 400))
	field(w, "left behind", Clip(strings.Join(r.LeftBehind, ", "), 400))
	for _, check := range r.Checks {
		field(w, "check", fmt.Sprintf("%s: exit %d after %d ms", check.Command, check.Exit, check.DurationMS))
	}
	field(w, "usage", usage(r.Usage)...)
}

func usage(u events.Usage) (parts []string) {
	if u.InputTokens+u.OutputTokens+u.CachedTokens > 0 {
		parts = append(parts, fmt.Sprintf("%d tokens in, %d out, %d cached", u.InputTokens, u.OutputTokens, u.CachedTokens))
	}
	if u.CostUSD != nil {
		parts = append(parts, fmt.Sprintf("$%.4f", *u.CostUSD))
	}
	return parts
}
