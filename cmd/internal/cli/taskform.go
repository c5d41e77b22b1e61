package cli

import (
	"cmp"
	"fmt"
	"strings"

	"sdj/cmd/internal/importer"
	"sdj/cmd/internal/textfile"
	"sdj/events"
	"sdj/gitcore"
)

// In an editor a task looks like a commit message, with its settings below this line.
const formDivider = "# ------------------------ >8 ------------------------"

func taskForm(t events.Task) string {
	var form strings.Builder
	fmt.Fprintf(&form, "%s\n\n%s\n", strings.TrimSpace(t.Title+"\n\n"+t.Body), formDivider)
	fmt.Fprintf(&form, "# Above this line: the title, then the body. Without a title nothing is saved.\nid: %q\n", t.ID)
	for _, line := range importer.SettingLines(t) {
		fmt.Fprintln(&form, line.YAML+line.Comment)
	}
	return form.String()
}

// readTaskForm applies an edited form to t. Without the divider, the settings stay.
func readTaskForm(name, text string, t events.Task) (events.Task, error) {
	message, settings := text, ""
	if i := strings.LastIndex(text, formDivider); i >= 0 {
		message, settings = text[:i], text[i:]
	}
	title, body, _ := strings.Cut(strings.TrimSpace(message), "\n")
	if t.Title = strings.TrimSpace(title); t.Title == "" {
		return t, gitcore.Invalid("the title is empty, so nothing was changed")
	}
	if strings.TrimSpace(body) != strings.TrimSpace(t.Body) {
		t.Body = strings.Trim(body, "\n")
	}
	if settings == "" {
		return t, nil
	}
	// Blank lines in place of the message keep an error's line number right.
	doc, err := textfile.Parse(name, strings.Repeat("\n", strings.Count(message, "\n"))+settings)
	if err != nil {
		return t, err
	}
	var typed importer.Settings
	err = doc.Decode(&typed)
	typed.ID = cmp.Or(typed.ID, t.ID)
	return typed.Task(t.Title, t.Body), err
}
