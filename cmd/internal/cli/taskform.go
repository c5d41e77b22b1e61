package cli

import (
	"cmp"
	"fmt"
	"strings"

	"sdj/cmd/internal/config"
	"sdj/cmd/internal/textfile"
	"sdj/events"
	"sdj/gitcore"
)

// In an editor a task looks like a commit message, with its settings below this line.
const formDivider = "# ------------------------ >8 ------------------------"

type formSettings struct {
	ID           string             `key:"id"`
	Needs        []string           `key:"needs"`
	Paths        []string           `key:"paths"`
	Priority     int                `key:"priority"`
	Estimate     events.Duration    `key:"estimate"`
	Mode         config.Mode        `key:"mode"`
	Capabilities []string           `key:"capabilities"`
	Proficiency  config.Proficiency `key:"proficiency"`
	Review       bool               `key:"review"`
	Approve      bool               `key:"approve"`
	Human        bool               `key:"human"`
	Milestone    bool               `key:"milestone"`
}

func taskForm(t events.Task) string {
	return fmt.Sprintf(`%s

%s
# Above this line: the title, then the body. Without a title nothing is saved.
id: %q
needs: %s
paths: %s
priority: %d  # lower starts first
estimate: %s
mode: %s  # edit or review
capabilities: %s
proficiency: %s  # low, normal, high or expert
review: %t
approve: %t
human: %t
milestone: %t
`, strings.TrimSpace(t.Title+"\n\n"+t.Body), formDivider, t.ID, flowList(t.Needs), flowList(t.Paths), t.Priority,
		t.Estimate, t.Mode, flowList(t.Capabilities), t.Proficiency, t.Review, t.Approve, t.Human, t.Milestone)
}

func flowList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = fmt.Sprintf("%q", item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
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
	s := formSettings{Priority: events.DefaultPriority, Estimate: events.DefaultEstimate, Mode: config.Edit, Proficiency: config.Normal}
	err = doc.Decode(&s)
	return events.Task{
		ID: cmp.Or(s.ID, t.ID), Title: t.Title, Body: t.Body, Needs: splitCommas(s.Needs), Paths: s.Paths, Priority: s.Priority,
		Estimate: s.Estimate, Mode: events.Mode(s.Mode), Capabilities: splitCommas(s.Capabilities), Proficiency: events.Proficiency(s.Proficiency),
		Review: s.Review, Approve: s.Approve, Human: s.Human, Milestone: s.Milestone,
	}, err
}
