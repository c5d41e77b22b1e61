package view

import (
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"sdj/cmd/internal/hint"
	"sdj/cmd/internal/runner"
	"sdj/events"
)

// statusShown is how many tasks of a kind the text names. The JSON has them all.
const statusShown = 50

// Overview is what status reports.
type Overview struct {
	Project string `json:"project"`
	events.Summary
	NeedsYou []Call         `json:"needs_you"`
	Stuck    []events.Stuck `json:"stuck"`

	doing     []events.Entry
	unstick   map[string]string // the command for each task shown that needs a cancelled one
	startable bool              // a run would start something, and none is at work
}

// Call is a task that waits for a person, and the command that moves it on.
type Call struct {
	ID     string `json:"id"`
	Title  string `json:"title"`
	Reason string `json:"reason"` // a block's reason, "interrupted" or "human"
	Detail string `json:"detail"`
	Next   string `json:"next"`
}

// Survey gathers the Overview. abandoned reports whether a task's runner is gone.
func Survey(project string, s *events.State, abandoned func(events.Entry) bool) Overview {
	o := Overview{Project: project, Summary: s.Summary(), NeedsYou: []Call{}, Stuck: s.Stuck()}
	call := func(e events.Entry, reason, detail, next string) {
		o.NeedsYou = append(o.NeedsYou, Call{e.ID, e.Title, reason, detail, next})
	}
	for _, e := range s.Entries(events.Blocked) {
		call(e, string(e.Block.Reason), e.Block.Detail, NextStep(project, e))
	}
	for _, e := range s.Entries(events.Doing) {
		if abandoned(e) {
			call(e, "interrupted", "its runner is gone; the work is kept", hint.Command(project, "git sdj run"))
		} else {
			o.doing = append(o.doing, e)
		}
	}
	o.unstick = map[string]string{}
	for _, stuck := range o.Stuck[:min(len(o.Stuck), statusShown)] {
		if stuck.Because == events.Cancelled && stuck.Via == stuck.Behind {
			o.unstick[stuck.ID] = hint.Command(project, dropCancelledNeeds(s, stuck.ID))
		}
	}
	forHumans := s.ReadyForHumans()
	o.startable = o.Ready > len(forHumans) && !slices.ContainsFunc(o.doing, func(e events.Entry) bool { return e.Claim.Run != "" })
	for _, e := range forHumans {
		call(e, "human", "it is ready, and never starts by itself", hint.Command(project, "git sdj claim "+e.ID))
	}
	return o
}

func dropCancelledNeeds(s *events.State, id string) string {
	task, _ := s.Entry(id) // the state itself named these ids
	kept := slices.DeleteFunc(slices.Clone(task.Needs), func(id string) bool {
		need, _ := s.Entry(id)
		return need.State == events.Cancelled
	})
	return "git sdj edit " + id + " --needs " + cmp.Or(strings.Join(kept, ","), "''")
}

// NextStep says what moves a blocked task on.
func NextStep(project string, e events.Entry) string { return hint.Command(project, nextStep(e)) }

func nextStep(e events.Entry) string {
	switch {
	case e.Block.ResumeAt != nil:
		return "git sdj run   # resumes it by itself from " + stamp(*e.Block.ResumeAt)
	case e.Block.Reason == events.BlockAgentBlocked:
		return "git sdj resume " + e.ID + ` --note "YOUR ANSWER"`
	case e.Block.Reason == events.BlockManual && e.Claim.Run == "": // a person holds it
		return "git sdj unblock " + e.ID
	case e.Block.Reason == events.BlockNoChanges: // the same plan would give the same answer
		return "git sdj resume " + e.ID + ` --note "WHAT TO CHANGE"`
	}
	return runner.NextStep(e.ID, *e.Block)
}

// Status writes the counts, then what needs a person, what is stuck and what is under way.
func Status(w io.Writer, o Overview) {
	if o.Total == 0 {
		advise(w, o.Project, "%s: no tasks; add one with `git sdj add TITLE`", o.Project)
		return
	}
	var counts []string
	for _, state := range events.Statuses() {
		counts = append(counts, fmt.Sprintf("%d %s", o.Counts[state], state))
	}
	fmt.Fprintf(w, "%s: %s: %s\n", o.Project, Count(o.Total, "task"), strings.Join(counts, ", "))
	if o.Counts[events.Done]+o.Counts[events.Cancelled] < o.Total {
		fmt.Fprintf(w, "%d ready; about %s left on the critical path\n", o.Ready, o.CriticalPath)
	}
	if o.startable {
		advise(w, o.Project, "`git sdj run` starts what is ready")
	}
	statusSection(w, o.Project, "Needs you", o.NeedsYou, func(calls []Call) {
		for _, c := range calls {
			cause, _, _ := strings.Cut(c.Detail, "\n")
			fmt.Fprintf(w, "  %s  %s\n    %s: %s\n    next: %s\n", c.ID, Clip(c.Title, 100), c.Reason, Clip(cause, 200), c.Next)
		}
	})
	statusSection(w, o.Project, "Stuck", o.Stuck, func(stuck []events.Stuck) {
		for _, s := range stuck {
			fmt.Fprintf(w, "  %s  behind %s (%s)\n", s.ID, s.Behind, s.Because)
			if next := o.unstick[s.ID]; next != "" {
				fmt.Fprintf(w, "    next: %s   # to go on without what was cancelled\n", next)
			}
		}
	})
	statusSection(w, o.Project, "Under way", o.doing, func(doing []events.Entry) { Tasks(w, doing) })
}

func statusSection[T any](w io.Writer, project, title string, items []T, write func([]T)) {
	if len(items) == 0 {
		return
	}
	fmt.Fprintf(w, "\n%s\n", title)
	write(items[:min(len(items), statusShown)])
	if more := len(items) - statusShown; more > 0 {
		advise(w, project, "  and %d more; see `git sdj status --json` or `git sdj list`", more)
	}
}
