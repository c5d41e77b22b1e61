package report

import (
	_ "embed" // the style sheet
	"io"
	"strings"

	"sdj/cmd/internal/change"
	"sdj/cmd/internal/view"
	"sdj/events"
)

//go:embed page.css
var styleSheet string

// Limits on the diffs of one page.
const (
	maxDiffBytes     = 64 << 10
	maxAllDiffsBytes = 4 << 20
	maxDiffs         = 300
)

// HTML writes the report as one page that loads nothing and runs nothing.
func HTML(w io.Writer, r *Report, changes change.Reader) {
	p := page{w}
	p.put(`<!doctype html>
<html lang="en"><head><meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>%s: git sdj report</title><style>`, r.Project)
	_, _ = io.WriteString(w, styleSheet) // w's owner reports write errors
	p.put("</style></head><body><main>\n<h1>Report: %s</h1><p class=\"muted\">%s. %s.</p>\n", r.Project, r.period(), r.headline())
	p.figures(r)
	diffs := differ{page: p, report: r, changes: changes}
	for _, s := range r.sections() {
		p.section(s, &diffs)
	}
	p.graph(r)
	p.timeline(r.Attempts)
	p.costs(r)
	p.put("<footer class=\"muted\">Written by git sdj on %s.</footer></main></body></html>\n", moment(r.Until))
}

func (p page) figures(r *Report) {
	const figure = `<div class="figure %s"><b>%v</b>%s</div>`
	p.put(`<div class="figures">`)
	p.put(figure, "done", len(r.Landed), "landed")
	p.put(figure, "blocked", len(r.Blocked), "blocked")
	p.put(figure, "doing", len(r.Handoffs), "handed off")
	p.put(figure, "todo", span(r.ElapsedMS), "elapsed")
	switch total := r.Cost.Total; {
	case total.Runs == 0:
	case total.CostUSD == nil:
		p.put(figure, "todo", "unknown", "cost")
	case total.Uncounted > 0:
		p.put(figure, "todo", view.Dollars(*total.CostUSD), "and "+view.Count(total.Uncounted, "run")+" of unknown cost")
	default:
		p.put(figure, "todo", view.Dollars(*total.CostUSD), "cost")
	}
	p.put("</div>\n")
}

func (p page) section(s section, diffs *differ) {
	p.put("<h2>%s <span class=\"muted\">%s</span></h2>\n", s.title, s.tally())
	for _, it := range s.items {
		p.put(`<article class="%s"><h3><code>%s</code> <bdi>%s</bdi></h3>`, s.tone, it.task.ID, view.Line(it.task.Title))
		if it.facts != "" {
			p.put(`<p class="muted">%s</p>`, it.facts)
		}
		if it.body != "" {
			p.put(`<p class="body">%s</p>`, it.body)
		}
		if it.next != "" {
			p.put(`<p>Next: <code class="next">%s</code></p>`, it.next)
		}
		if s.diffs {
			diffs.write(it.task)
		}
		p.put("</article>\n")
	}
}

// differ writes diffs until the page has had its share.
type differ struct {
	page
	report       *Report
	changes      change.Reader
	count, bytes int
}

func (d *differ) write(task events.Entry) {
	if d.count++; d.count > maxDiffs || d.bytes >= maxAllDiffsBytes {
		d.put(`<p class="muted">For the diff: <code>%s</code></p>`, d.report.command("diff "+task.ID))
		return
	}
	diff, err := d.changes.Diff(task)
	if err != nil {
		d.put(`<p class="muted">The diff cannot be shown: %s</p>`, err)
	}
	if diff.Patch == "" {
		return
	}
	shown, inHunk := head(diff.Patch, maxDiffBytes), false
	d.bytes += len(shown)
	d.put(`<details><summary>Diff</summary><pre><code>`)
	for line := range strings.Lines(shown) {
		inHunk = strings.HasPrefix(line, "@@") || inHunk && !strings.HasPrefix(line, "diff ")
		if class := lineClass(line, inHunk); class != "" {
			d.put(`<span class="%s">%s</span>`, class, line)
		} else {
			d.put("%s", line)
		}
	}
	d.put(`</code></pre>`)
	if len(shown) < len(diff.Patch) {
		d.put(`<p class="muted">Cut short. For all of it: <code>%s</code></p>`, d.report.command("diff "+task.ID))
	}
	d.put(`</details>`)
}

func lineClass(line string, inHunk bool) string {
	switch {
	case !inHunk, line[0] == '@':
		return "muted"
	case line[0] == '+':
		return "add"
	case line[0] == '-':
		return "del"
	}
	return ""
}

func (p page) costs(r *Report) {
	if totals := r.totals(); totals != "" {
		p.put("<h2>Time and cost</h2><p>%s.</p>\n", totals)
	}
	for _, table := range r.costTables() {
		p.put("<table><tr><th>%s<th>%s<th>%s\n", table[0][0], table[0][1], table[0][2])
		for _, row := range table[1:] {
			p.put("<tr><td>%s<td>%s<td>%s\n", row[0], row[1], row[2])
		}
		p.put("</table>\n")
	}
}
