package importer

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"

	"sdj/cmd/internal/config"
	"sdj/events"
)

// Settings are the keys of a task other than its text, as a person writes them
// in the native format and in an editor.
type Settings struct {
	ID           string             `key:"id"`
	Needs        []string           `key:"needs"`
	Paths        []string           `key:"paths"`
	Priority     *int               `key:"priority"`
	Estimate     events.Duration    `key:"estimate"`
	Mode         config.Mode        `key:"mode"`
	Capabilities []string           `key:"capabilities"`
	Proficiency  config.Proficiency `key:"proficiency"`
	Review       bool               `key:"review"`
	Approve      bool               `key:"approve"`
	Human        bool               `key:"human"`
	Milestone    bool               `key:"milestone"`
}

// Task has a default for each setting that was left out.
func (s Settings) Task(title, body string) events.Task {
	task := events.NewTask(title)
	task.ID, task.Body, task.Paths = strings.TrimSpace(s.ID), body, s.Paths
	task.Needs, task.Capabilities = splitCommas(s.Needs), splitCommas(s.Capabilities)
	task.Priority = *cmp.Or(s.Priority, &task.Priority)
	task.Estimate = cmp.Or(s.Estimate, task.Estimate)
	task.Mode = cmp.Or(events.Mode(s.Mode), task.Mode)
	task.Proficiency = cmp.Or(events.Proficiency(s.Proficiency), task.Proficiency)
	task.Review, task.Approve, task.Human, task.Milestone = s.Review, s.Approve, s.Human, s.Milestone
	return task
}

// SettingLine is one setting as a line of YAML, with a comment for whoever edits it.
type SettingLine struct{ YAML, Comment string }

// SettingLines spells out every setting but the id.
func SettingLines(t events.Task) []SettingLine {
	return []SettingLine{
		{YAML: "needs: " + yamlList(t.Needs)},
		{YAML: "paths: " + yamlList(t.Paths)},
		{fmt.Sprint("priority: ", t.Priority), "  # lower starts first"},
		{YAML: fmt.Sprint("estimate: ", t.Estimate)},
		{fmt.Sprint("mode: ", t.Mode), "  # edit or review"},
		{YAML: "capabilities: " + yamlList(t.Capabilities)},
		{fmt.Sprint("proficiency: ", t.Proficiency), "  # low, normal, high or expert"},
		{YAML: fmt.Sprint("review: ", t.Review)},
		{YAML: fmt.Sprint("approve: ", t.Approve)},
		{YAML: fmt.Sprint("human: ", t.Human)},
		{YAML: fmt.Sprint("milestone: ", t.Milestone)},
	}
}

// yamlList relies on each escape of a quoted Go string meaning the same in YAML.
func yamlList(items []string) string {
	quoted := make([]string, len(items))
	for i, item := range items {
		quoted[i] = strconv.Quote(item)
	}
	return "[" + strings.Join(quoted, ", ") + "]"
}

// splitCommas reads `needs: a, b` as the flag --needs a,b is read.
func splitCommas(items []string) (names []string) {
	for _, item := range items {
		for name := range strings.SplitSeq(item, ",") {
			if name = strings.TrimSpace(name); name != "" {
				names = append(names, name)
			}
		}
	}
	return names
}
