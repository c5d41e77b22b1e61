package report

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"sdj/cmd/internal/hint"
	"sdj/cmd/internal/view"
	"sdj/events"
	"sdj/gitcore"
)

// maxStuck keeps a backlog behind one task from burying the rest of the report.
const maxStuck = 20

// A section is one heading of the report, in the words that every format shares.
type section struct {
	title, tone string
	diffs       bool
	count       int // may exceed the items
	items       []item
}

func (s section) tally() string {
	if len(s.items) < s.count {
		return fmt.Sprintf("first %d of %d", len(s.items), s.count)
	}
	return fmt.Sprint(s.count)
}

type item struct {
	task              events.Entry
	facts, body, next string
}

// sections puts what needs a human first, and leaves out what is empty.
func (r *Report) sections() []section {
	summary := func(t Task) item { return item{t.Entry, r.facts(t), t.Summary, ""} }
	all := []section{
		{"Blocked", "blocked", true, len(r.Blocked), r.items(r.Blocked, func(t Task) item {
			return item{t.Entry, join(string(t.Block.Reason), r.facts(t)), t.Block.Detail, t.Next}
		})},
		{"Stuck", "todo", false, len(r.Stuck), r.items(r.Stuck[:min(len(r.Stuck), maxStuck)], stuck)},
		{"Hand-offs", "doing", false, len(r.Handoffs), r.items(r.Handoffs, func(t Task) item {
			return item{t.Entry, "", cmp.Or(t.Handoff, "It wants to change protected files."), t.Next}
		})},
		{"Completed without a change", "notice", false, len(r.Unchanged), r.items(r.Unchanged, func(t Task) item {
			return item{t.Entry, join("nothing was merged: check the agent's reason", r.facts(t)), t.Summary, ""}
		})},
		{"Landed", "done", true, len(r.Landed), r.items(r.Landed, summary)},
		{"Undone", "cancelled", false, len(r.Undone), r.items(r.Undone, undone)},
		{"Also closed", "cancelled", false, len(r.Closed), r.items(r.Closed, func(t Task) item {
			return item{t.Entry, join(string(t.State), r.facts(t)), cmp.Or(t.Summary, t.Reason), ""}
		})},
		{"In progress", "doing", false, len(r.Doing), r.items(r.Doing, func(t Task) item {
			return item{t.Entry, join("held by "+t.Owner, r.facts(t)), "", ""}
		})},
	}
	return slices.DeleteFunc(all, func(s section) bool { return len(s.items) == 0 })
}

func (r *Report) items(tasks []Task, describe func(Task) item) []item {
	list := make([]item, len(tasks))
	for i, t := range tasks {
		list[i] = describe(t)
		list[i].body = r.excerpt(list[i].body, t.ID)
	}
	return list
}

func stuck(t Task) item {
	return item{task: t.Entry, facts: fmt.Sprintf("behind %s, which is %s", t.Behind, t.Because)}
}

func undone(t Task) item {
	how := "reopened"
	if t.Revert != "" {
		how = "reverted by " + gitcore.OID(t.Revert).Short()
	}
	return item{t.Entry, join(how, "now "+string(t.State)), t.Reason, ""}
}

func (r *Report) facts(t Task) string {
	var facts []string
	if t.Merge != "" {
		facts = append(facts, gitcore.OID(t.Merge).Short())
	}
	if t.Stat.Files > 0 {
		facts = append(facts, fmt.Sprintf("%s +%d -%d", view.Count(t.Stat.Files, "file"), t.Stat.Insertions, t.Stat.Deletions))
	}
	if t.WorkMS > 0 {
		facts = append(facts, span(t.WorkMS))
	}
	if spend, ran := r.Cost.ByTask[t.ID]; ran {
		facts = append(facts, view.Cost(spend))
	}
	return join(facts...)
}

func join(facts ...string) string {
	return strings.Join(slices.DeleteFunc(facts, func(fact string) bool { return fact == "" }), " · ")
}

// command is one of ours, for the report's project.
func (r *Report) command(words string) string { return hint.Command(r.Project, "git sdj "+words) }

func (r *Report) excerpt(text, id string) string {
	text = strings.TrimSpace(text)
	if kept := head(text, 2000); len(kept) < len(text) {
		return strings.TrimSpace(kept) + "\n… the rest: " + r.command("show "+id)
	}
	return text
}

// head is the start of text within limit bytes, in whole lines if that keeps most of it.
func head(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	if end := strings.LastIndexByte(text[:limit], '\n'); end > limit/2 {
		return text[:end+1]
	}
	return strings.ToValidUTF8(text[:limit], "")
}

func span(ms int64) string {
	d := time.Duration(ms) * time.Millisecond
	switch {
	case d >= time.Hour:
		return events.Duration(d.Round(time.Minute)).String()
	case d >= time.Second:
		return d.Round(time.Second).String()
	}
	return d.String()
}

func moment(t time.Time) string { return t.Local().Format("Mon 2 Jan 2006 15:04 MST") }

func (r *Report) period() string {
	if r.Since == nil {
		return "No run yet; start one with " + r.command("run")
	}
	return fmt.Sprintf("Since %s, %s", moment(*r.Since), view.Count(len(r.Runs), "run"))
}

func (r *Report) headline() string {
	return fmt.Sprintf("%d landed, %d unchanged, %d blocked, %d stuck; %d of %s done in all",
		len(r.Landed), len(r.Unchanged), len(r.Blocked), len(r.Stuck), r.Counts[events.Done], view.Count(r.Total, "task"))
}

// totals is empty if no agent ran.
func (r *Report) totals() string {
	if r.Cost.Total.Runs == 0 {
		return ""
	}
	return fmt.Sprintf("%s elapsed, %s of work; %s", span(r.ElapsedMS), span(r.WorkMS), view.Spend(r.Cost.Total))
}

// A costTable splits the bill one way. Its first row is the heading.
type costTable [][3]string

func (r *Report) costTables() []costTable {
	if r.Cost.Total.Runs == 0 {
		return nil
	}
	return []costTable{split("Member", r.Cost.ByMember), split("Run", r.Cost.ByRun), split("Task", r.Cost.ByTask)}
}

// split puts the dearest first.
func split(by string, spends map[string]events.Spend) costTable {
	table := costTable{{by, "Agent runs", "Cost"}}
	for _, key := range slices.SortedFunc(maps.Keys(spends), func(a, b string) int {
		return cmp.Or(cmp.Compare(spends[b].KnownUSD(), spends[a].KnownUSD()), cmp.Compare(a, b))
	}) {
		table = append(table, [3]string{view.Line(key), fmt.Sprint(spends[key].Runs), view.Cost(spends[key])})
	}
	return table
}
