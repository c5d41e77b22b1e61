package live

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/rivo/uniseg"

	"sdj/cmd/internal/runner"
	"sdj/cmd/internal/view"
)

// frame lays a board out at one moment.
type frame struct {
	*board
	backlog
	now, limitNow time.Time
	width, height int
}

// lines never returns more than the height. The last line is the last to go.
func (f frame) lines() []line {
	footer := slices.Concat(f.limits(), f.queue(), []line{f.progress()})
	all := append(f.agents(f.height-len(footer)), footer...)
	return all[max(len(all)-max(f.height, 0), 0):]
}

// agents gives each task two lines if there is room, or else one.
func (f frame) agents(room int) (lines []line) {
	var tasks []*task
	var names, phases, times, costs int
	for _, r := range f.runs {
		for _, t := range r.tasks {
			tasks = append(tasks, t)
			names, phases = max(names, uniseg.StringWidth(t.name)), max(phases, len(t.phase()), len(runner.PhaseIntegrate))
			times, costs = max(times, len(clock(f.now.Sub(t.since)))), max(costs, len(t.cost.String()))
		}
	}
	names = min(names, max(f.width/4, 4))
	shown := len(tasks)
	if shown > room {
		shown = max(room-1, 0)
	}
	for _, t := range tasks[:shown] {
		row := line{{bold, column(t.name, names)}, {styleOf(t.Phase), column(t.phase(), phases)}, {plain, column(clock(f.now.Sub(t.since)), times)}}
		if costs > 0 {
			row = append(row, span{plain, column(t.cost.String(), costs)})
		}
		title, doing := view.Line(f.titles[t.name]), view.Line(f.doing(t))
		if 2*len(tasks) > room {
			lines = append(lines, append(row, span{plain, cmp.Or(doing, title)}))
			continue
		}
		lines = append(lines, append(row, span{plain, title}, span{faint, "  " + view.Line(t.Member)}), line{{faint, column("", names) + doing}})
	}
	if shown < len(tasks) {
		lines = append(lines, line{{faint, fmt.Sprintf("… and %d more under way", len(tasks)-shown)}})
	}
	return lines
}

func (t *task) phase() string {
	if t.Attempt > 1 {
		return fmt.Sprintf("%s #%d", t.Phase, t.Attempt)
	}
	return string(t.Phase)
}

func (f frame) doing(t *task) string {
	if t.Until.IsZero() {
		return cmp.Or(t.step, t.Text)
	}
	why, _, _ := strings.Cut(t.Text, ";")
	return why + "; trying again " + f.countdown(t.Until)
}

func (f frame) countdown(until time.Time) string {
	if !until.After(f.limitNow) {
		return "now"
	}
	return fmt.Sprintf("in %s, at %s", clock(until.Sub(f.limitNow)), until.Local().Format("Mon 15:04"))
}

func (f frame) limits() []line {
	times := slices.Clone(f.limited)
	for _, r := range f.runs {
		if r.wait != nil {
			times = append(times, r.wait.Until)
		}
	}
	if len(times) == 0 {
		return nil
	}
	text := "work resumes " + f.countdown(slices.MinFunc(times, time.Time.Compare))
	if len(f.limited) > 0 {
		text += " (" + view.Count(len(f.limited), "task") + " on hold)"
	}
	return []line{{{yellow, "Limit  "}, {plain, text}}}
}

func (f frame) queue() []line {
	if f.todo == 0 {
		return nil
	}
	counts := fmt.Sprintf("%d ready, %d waiting", len(f.ready), f.todo-len(f.ready))
	next := strings.Join(f.ready[:min(len(f.ready), f.width)], ", ")
	if next != "" {
		next = "  next: " + view.Line(next)
	}
	return []line{{{bold, "Queue  "}, {plain, counts}, {faint, next}}}
}

func (f frame) progress() line {
	figures := line{{bold, fmt.Sprintf("%d/%d done", f.done, f.total)}}
	if f.blocked > 0 {
		figures = append(figures, span{red, fmt.Sprintf("  %d blocked", f.blocked)})
	}
	if !f.since.IsZero() {
		figures = append(figures, span{plain, "  " + clock(f.now.Sub(f.since))})
	}
	if f.cost.known {
		figures = append(figures, span{plain, "  " + f.cost.String()})
	} else if f.cost.unknown {
		figures = append(figures, span{faint, "  cost unknown"})
	}
	cells := min(f.width-len(figures.render(f.width, false))-2, 30)
	if cells < 5 || f.total == 0 {
		return figures
	}
	done, settled := cells*f.done/f.total, cells*(f.done+f.blocked)/f.total
	bar := line{{green, strings.Repeat("█", done)}, {red, strings.Repeat("▒", settled-done)}, {faint, strings.Repeat("░", cells-settled) + "  "}}
	return append(bar, figures...)
}

// history is an event as it stays above the view. ended may be nil.
func history(p runner.Progress, name string, ended *task) []line {
	first, more, _ := strings.Cut(p.Text, "\n")
	head := line{{faint, p.Time.Local().Format(time.TimeOnly) + " "}, {styleOf(p.Phase), fmt.Sprintf("%-9s ", view.Line(string(p.Phase)))}}
	if p.Task != "" {
		head = append(head, span{bold, view.Line(name) + ": "})
	}
	head = append(head, span{plain, view.Line(first)})
	if ended != nil && p.Phase == runner.PhaseDone {
		head = append(head, span{faint, strings.TrimRight("  "+clock(p.Time.Sub(ended.since))+"  "+ended.cost.String(), " ")})
	}
	if more == "" {
		return []line{head}
	}
	return []line{head, {{plain, view.Indent(more, "    | ")}}}
}
