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
	defaults := SettingLines(events.NewTask(""))
	for _, t := range file.Tasks {
		fmt.Fprintf(w, "  - id: %q\n    title: %q\n", t.ID, t.Title)
		if t.Body != "" {
			fmt.Fprintf(w, "    body: %s\n", yamlText(t.Body))
		}
		for i, line := range SettingLines(t.Task) {
			if line != defaults[i] {
				fmt.Fprintf(w, "    %s\n", line.YAML)
			}
		}
		if t.State != events.Todo {
			fmt.Fprintf(w, "    state: %s\n", t.State)
		}
	}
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
