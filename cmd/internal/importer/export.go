package importer

import (
	"fmt"
	"io"
	"strconv"
	"strings"

	"sdj/events"
)

// File is the native format. It marshals as the JSON form of it.
type File struct {
	Tasks []Exported `json:"tasks"`
}

// Exported is a task whose State is todo, done or cancelled.
type Exported struct {
	events.Task
	State events.Status `json:"state"`
}

// WriteYAML writes the YAML form, without defaults. Errors are left to whoever flushes w.
func WriteYAML(w io.Writer, file File) {
	if len(file.Tasks) == 0 {
		fmt.Fprintln(w, "tasks: []")
		return
	}
	fmt.Fprintln(w, "tasks:")
	for _, t := range file.Tasks {
		writeTask(w, t)
	}
}

// writeTask relies on each escape of a quoted Go string meaning the same in YAML.
func writeTask(w io.Writer, t Exported) {
	defaults := events.NewTask("")
	field := func(key string, set bool, value string) {
		if set {
			fmt.Fprintf(w, "    %s: %s\n", key, value)
		}
	}
	fmt.Fprintf(w, "  - id: %q\n    title: %q\n", t.ID, t.Title)
	field("body", t.Body != "", yamlText(t.Body))
	field("needs", len(t.Needs) > 0, yamlList(t.Needs))
	field("paths", len(t.Paths) > 0, yamlList(t.Paths))
	field("priority", t.Priority != defaults.Priority, strconv.Itoa(t.Priority))
	field("estimate", t.Estimate != defaults.Estimate, t.Estimate.String())
	field("mode", t.Mode != defaults.Mode, string(t.Mode))
	field("capabilities", len(t.Capabilities) > 0, yamlList(t.Capabilities))
	field("proficiency", t.Proficiency != defaults.Proficiency, string(t.Proficiency))
	field("review", t.Review, "true")
	field("approve", t.Approve, "true")
	field("human", t.Human, "true")
	field("milestone", t.Milestone, "true")
	field("state", t.State != events.Todo, string(t.State))
}

func yamlList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = strconv.Quote(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// yamlText is a block, which is easier to edit, wherever a block is exact.
func yamlText(text string) string {
	const margin = "\n      "
	lines, endsLine := strings.CutSuffix(text, "\n")
	unprintable := func(r rune) bool { return r != '\n' && !strconv.IsPrint(r) }
	if !strings.Contains(lines, "\n") || lines != strings.TrimSpace(lines) || strings.ContainsFunc(lines, unprintable) {
		return strconv.Quote(text)
	}
	header := "|-"
	if endsLine {
		header = "|"
	}
	return header + margin + strings.ReplaceAll(strings.ReplaceAll(lines, "\n", margin), margin+"\n", "\n\n")
}
