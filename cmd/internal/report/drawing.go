package report

import (
	"cmp"
	"slices"
	"time"

	"golang.org/x/text/width"

	"sdj/cmd/internal/view"
	"sdj/events"
)

// Beyond these, a picture says nothing more.
const (
	maxNodes = 300
	maxBars  = 2000
)

// The graph's grid, in pixels.
const (
	nodeWidth, nodeHeight = 188, 60
	columnStep, rowStep   = 236, 74
	margin                = 8
	nodeCells             = 24 // characters on a line
)

type point struct{ x, y int }

func (p page) graph(r *Report) {
	if len(r.tasks) == 0 {
		return
	}
	g := view.NewGraph(r.drawn())
	places, size := layOut(g)
	p.put(`<h2>Dependency graph</h2><p class="muted">Each task stands to the right of what it needs. `)
	if slices.ContainsFunc(g.Tasks, func(t events.Entry) bool { return t.Critical }) {
		p.put(`<b class="path">Heavy orange</b> marks the critical path: about %s of work left.`, r.CriticalPath)
	} else {
		p.put(`No work is left, so there is no critical path.`)
	}
	if len(g.Tasks) < len(r.tasks) {
		p.put(` These are %d of %d tasks; <code>%s</code> prints all.`, len(g.Tasks), len(r.tasks), r.command("graph"))
	}
	p.put(`</p><div class="scroll" tabindex="0"><svg role="img" aria-label="Dependency graph" width="%d" height="%d">`, size.x, size.y)
	for _, e := range g.Edges {
		from, to := places[e.From], places[e.To]
		x, y, endY := from.x+nodeWidth, from.y+nodeHeight/2, to.y+nodeHeight/2
		bend := to.x - (columnStep-nodeWidth)/2
		p.put("<path class=\"edge%s\" d=\"M%d %dH%dC%d %d %d %d %d %d\"/>\n",
			criticalClass(e.Critical), x, y, to.x-columnStep+nodeWidth, bend, y, bend, endY, to.x, endY)
	}
	for _, t := range g.Tasks {
		at := places[t.ID]
		p.put(`<g class="node %s%s" transform="translate(%d %d)"><title>%s: %s</title><rect width="%d" height="%d" rx="6"/>`,
			t.State, criticalClass(t.Critical), at.x, at.y, t.ID, view.Clip(t.Title, 200), nodeWidth, nodeHeight)
		p.put(`<text class="id" x="8" y="18">%s</text><text x="8" y="35">%s</text><text class="state" x="8" y="51">%s</text></g>`+"\n",
			fit(t.ID), fit(t.Title), view.Standing(t))
	}
	p.put("</svg></div>\n")
}

func criticalClass(critical bool) string {
	if critical {
		return " critical"
	}
	return ""
}

// fit cuts text to a node's width, in which a wide character takes two cells.
func fit(text string) string {
	text, cells := view.Line(text), 0
	for i, r := range text {
		if cells++; width.LookupRune(r).Kind() == width.EastAsianWide || width.LookupRune(r).Kind() == width.EastAsianFullwidth {
			cells++
		}
		if cells > nodeCells {
			return text[:i] + "…"
		}
	}
	return text
}

// drawn picks the tasks for the graph: the blocked, the period's work, the critical, the open, the rest.
func (r *Report) drawn() []events.Entry {
	rank := func(t events.Entry) int {
		_, worked := r.Cost.ByTask[t.ID]
		return slices.Index([]bool{t.Block != nil, worked, t.Critical, !t.State.Finished(), true}, true)
	}
	ranks, order := make([]int, len(r.tasks)), make([]int, len(r.tasks))
	for i, t := range r.tasks {
		ranks[i], order[i] = rank(t), i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(ranks[a], ranks[b]) })
	var tasks []events.Entry
	for _, i := range slices.Sorted(slices.Values(order[:min(len(order), maxNodes)])) {
		tasks = append(tasks, r.tasks[i])
	}
	return tasks
}

// layOut gives each task the column of its depth, and the first row there that is free. A task
// keeps its row free as far as its edges reach, so that none runs behind another task.
func layOut(g view.Graph) (places map[string]point, size point) {
	depths, reach := g.Depths(), map[string]int{}
	for _, e := range g.Edges {
		reach[e.From] = max(reach[e.From], depths[e.To])
	}
	tasks := slices.Clone(g.Tasks)
	slices.SortStableFunc(tasks, func(a, b events.Entry) int { return cmp.Compare(depths[a.ID], depths[b.ID]) })
	places = make(map[string]point, len(tasks))
	var freeFrom []int // by row: the first free column
	for _, t := range tasks {
		column := depths[t.ID]
		row := slices.IndexFunc(freeFrom, func(free int) bool { return free <= column })
		if row < 0 {
			row, freeFrom = len(freeFrom), append(freeFrom, 0)
		}
		freeFrom[row] = max(column+1, reach[t.ID])
		at := point{margin + column*columnStep, margin + row*rowStep}
		places[t.ID], size = at, point{max(size.x, at.x+nodeWidth+margin), max(size.y, at.y+nodeHeight+margin)}
	}
	return places, size
}

// A lane holds attempts of one member that do not overlap.
type lane []Attempt

func lanes(attempts []Attempt) []lane {
	var all []lane
	for _, a := range attempts {
		i := slices.IndexFunc(all, func(l lane) bool { return l[0].Member == a.Member && !l[len(l)-1].Finished.After(a.Started) })
		if i < 0 {
			i, all = len(all), append(all, nil)
		}
		all[i] = append(all[i], a)
	}
	slices.SortStableFunc(all, func(a, b lane) int { return cmp.Compare(a[0].Member, b[0].Member) })
	return all
}

func (p page) timeline(attempts []Attempt) {
	if len(attempts) == 0 {
		return
	}
	p.put(`<h2>Timeline</h2><p class="muted">One bar for each attempt: green passed, red failed, grey was interrupted.`)
	if len(attempts) > maxBars {
		p.put(` These are the last %d of %d.`, maxBars, len(attempts))
		attempts = attempts[len(attempts)-maxBars:]
	}
	start := attempts[0].Started
	end := start.Add(time.Millisecond)
	for _, a := range attempts {
		end = later(end, a.Finished)
	}
	percent := func(d time.Duration) float64 { return 100 * float64(d) / float64(end.Sub(start)) }
	p.put(`</p><div class="timeline">`)
	for _, l := range lanes(attempts) {
		p.put(`<div class="member">%s</div><div class="lane">`, l[0].Member)
		for _, a := range l {
			took := a.Finished.Sub(a.Started)
			p.put("<span class=\"bar %s\" style=\"left:%.2f%%;width:%.2f%%\" title=\"%s: %s, %s, %s\">%s</span>\n",
				tone(a.Outcome), percent(a.Started.Sub(start)), percent(took), a.Task, a.Phase, a.Outcome, span(took.Milliseconds()), a.Task)
		}
		p.put(`</div>`)
	}
	const clock = "2 Jan 15:04:05"
	p.put("<div></div><div class=\"axis muted\"><span>%s</span><span>%s</span></div></div>\n", start.Local().Format(clock), end.Local().Format(clock))
}

func tone(outcome events.Outcome) events.Status {
	switch outcome {
	case events.OutcomeVerified, events.OutcomeUnchanged, events.OutcomeReviewed, events.OutcomeReported:
		return events.Done
	case events.OutcomeInterrupted:
		return events.Cancelled
	}
	return events.Blocked
}
