package view

import (
	"fmt"
	"io"
	"strings"
	"unicode"

	"sdj/events"
)

// Graph is tasks and what they need. Each task comes after its needs.
type Graph struct {
	Tasks []events.Entry `json:"tasks"`
	Edges []Edge         `json:"edges"`
}

// Edge leads from a task to one that needs it.
type Edge struct {
	From     string `json:"from"`
	To       string `json:"to"`
	Critical bool   `json:"critical"`
}

// NewGraph links tasks, of which each must come after its needs. Needs that
// are not among them get no edge.
func NewGraph(tasks []events.Entry) Graph {
	g := Graph{Tasks: tasks, Edges: []Edge{}}
	critical := make(map[string]bool, len(tasks))
	finish := make(map[string]float64, len(tasks))
	for _, t := range tasks {
		start := 0.0
		for _, need := range t.Needs {
			start = max(start, finish[need])
		}
		for _, need := range t.Needs {
			// A short cut between two critical tasks has slack, and is not on the path.
			if onPath, known := critical[need]; known {
				g.Edges = append(g.Edges, Edge{need, t.ID, onPath && t.Critical && finish[need] == start})
			}
		}
		critical[t.ID] = t.Critical
		if !t.State.Finished() {
			finish[t.ID] = start
			if !t.Milestone {
				finish[t.ID] += float64(t.Estimate)
			}
		}
	}
	return g
}

// Depths is the length of the longest chain of needs before each task.
func (g Graph) Depths() map[string]int {
	depths := make(map[string]int, len(g.Tasks))
	for _, e := range g.Edges {
		depths[e.To] = max(depths[e.To], depths[e.From]+1)
	}
	return depths
}

// Standing is a task's state, with the reason if it is blocked.
func Standing(t events.Entry) string {
	switch {
	case t.Block != nil:
		return "blocked: " + string(t.Block.Reason)
	case t.Ready:
		return "ready"
	}
	return string(t.State)
}

// treeDepth is where a branch is carried over to the margin, so that a long
// chain neither leaves the screen nor takes quadratic space.
const treeDepth = 10

type tree struct {
	w        io.Writer
	children map[string][]*events.Entry
	roots    []*events.Entry
}

// Tree writes each task once, below the need that has the longest chain before it.
func Tree(w io.Writer, project string, g Graph) {
	if len(g.Tasks) == 0 {
		advise(w, project, "No tasks; add one with `git sdj add TITLE`.")
	}
	t, depths := tree{w: w, children: map[string][]*events.Entry{}}, g.Depths()
	for i, task := range g.Tasks {
		parent := ""
		for _, need := range task.Needs {
			if parent == "" || depths[need] > depths[parent] {
				parent = need
			}
		}
		t.children[parent] = append(t.children[parent], &g.Tasks[i])
	}
	for _, root := range t.children[""] {
		for t.roots = append(t.roots, root); len(t.roots) > 0; t.roots = t.roots[1:] {
			t.branch(t.roots[0], "", "", "", 0)
		}
	}
}

func (t *tree) branch(task *events.Entry, parent, lead, indent string, depth int) {
	children := t.children[task.ID]
	if depth == treeDepth && len(children) > 0 {
		fmt.Fprintf(t.w, "%s%s, continued below\n", lead, task.ID)
		t.roots = append(t.roots, task)
		return
	}
	fmt.Fprintf(t.w, "%s%s  %s  (%s)\n", lead, task.ID, Clip(task.Title, 100), treeNotes(task, parent))
	for i, child := range children {
		if i < len(children)-1 {
			t.branch(child, task.ID, indent+"├─ ", indent+"│  ", depth+1)
		} else {
			t.branch(child, task.ID, indent+"└─ ", indent+"   ", depth+1)
		}
	}
}

func treeNotes(task *events.Entry, parent string) string {
	notes := Standing(*task)
	if task.Critical {
		notes += ", critical"
	}
	var others []string
	for _, need := range task.Needs {
		if need != parent {
			others = append(others, need)
		}
	}
	switch {
	case len(others) == 0:
		return notes
	case parent == "":
		return notes + "; needs " + strings.Join(others, ", ")
	}
	return notes + "; also needs " + strings.Join(others, ", ")
}

const criticalColour = "#c2410c"

func fill(state events.Status) string {
	switch state {
	case events.Done:
		return "#d3f2dc"
	case events.Doing:
		return "#d6e6ff"
	case events.Blocked:
		return "#ffdcdc"
	case events.Cancelled:
		return "#dddddd"
	}
	return "#ffffff"
}

// Mermaid writes a flowchart. Nodes are numbered, since an id such as "end" is a keyword there.
func Mermaid(w io.Writer, g Graph) {
	fmt.Fprintln(w, "flowchart LR")
	numbers := make(map[string]int, len(g.Tasks))
	for n, t := range g.Tasks {
		numbers[t.ID] = n
		fmt.Fprintf(w, "  n%d[\"%s<br>%s\"]:::%s\n", n, mermaidText(t.ID+" ("+Standing(t)+")"), mermaidText(Clip(t.Title, 60)), t.State)
		if t.Critical {
			fmt.Fprintf(w, "  class n%d critical\n", n)
		}
	}
	for _, e := range g.Edges {
		arrow := "-->"
		if e.Critical {
			arrow = "==>"
		}
		fmt.Fprintf(w, "  n%d %s n%d\n", numbers[e.From], arrow, numbers[e.To])
	}
	for _, state := range events.Statuses() {
		fmt.Fprintf(w, "  classDef %s fill:%s,color:#111111\n", state, fill(state))
	}
	fmt.Fprintf(w, "  classDef critical stroke:%s,stroke-width:3px\n", criticalColour)
}

// mermaidText spells as entity codes all that Mermaid could read as syntax, HTML or Markdown.
func mermaidText(text string) string {
	var safe strings.Builder
	for _, r := range text {
		if unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(" ,-()", r) {
			safe.WriteRune(r)
		} else {
			fmt.Fprintf(&safe, "#%d;", r)
		}
	}
	// Mermaid takes any line that holds "direction LR" for that statement, whatever the quotes.
	return strings.ReplaceAll(safe.String(), "direction ", "direction#32;")
}

// DOT writes the graph for Graphviz.
func DOT(w io.Writer, g Graph) {
	escape := strings.NewReplacer(`\`, `\\`, `"`, `\"`, "&", "&amp;")
	marks := map[bool]string{true: ` [color="` + criticalColour + `", penwidth=3]`}
	fmt.Fprint(w, "digraph tasks {\n  rankdir=LR;\n  node [shape=box, style=\"rounded,filled\"];\n")
	for _, t := range g.Tasks {
		fmt.Fprintf(w, "  %q [label=\"%s (%s)\\n%s\", fillcolor=%q]%s;\n",
			t.ID, t.ID, Standing(t), escape.Replace(Clip(t.Title, 60)), fill(t.State), marks[t.Critical])
	}
	for _, e := range g.Edges {
		fmt.Fprintf(w, "  %q -> %q%s;\n", e.From, e.To, marks[e.Critical])
	}
	fmt.Fprintln(w, "}")
}
