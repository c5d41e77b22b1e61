package importer

import (
	"cmp"
	"strings"

	"sdj/cmd/internal/config"
	"sdj/cmd/internal/textfile"
	"sdj/events"
)

type nativeTask struct {
	At           textfile.Pos
	ID           string             `key:"id"`
	Title        string             `key:"title"`
	Body         string             `key:"body"`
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
	State        nativeState        `key:"state"`
}

type nativeState struct{ events.Status }

func (s *nativeState) UnmarshalText(text []byte) (err error) {
	s.Status, err = textfile.OneOf(string(text), events.Todo, events.Done, events.Cancelled)
	return err
}

func readNative(src source) ([]events.Draft, error) {
	tasks, err := decodeNative(src)
	if err != nil {
		return nil, err
	}
	drafts := make([]events.Draft, len(tasks))
	lines := make(map[string]int, len(tasks))
	for i, t := range tasks {
		drafts[i] = t.draft()
		if err := checkDraft(drafts[i], t.At, lines); err != nil {
			return nil, err
		}
	}
	return drafts, nil
}

func decodeNative(src source) ([]nativeTask, error) {
	doc, err := textfile.Parse(src.name, src.text)
	if err != nil {
		return nil, err
	}
	var file struct {
		Tasks []nativeTask `key:"tasks"`
	}
	if doc.IsList() {
		err = doc.Decode(&file.Tasks)
	} else {
		err = doc.Decode(&file)
	}
	if err == nil && file.Tasks == nil {
		err = noTasks(src)
	}
	if len(file.Tasks) > maxTasks {
		err = tooManyTasks(src)
	}
	return file.Tasks, err
}

// checkDraft catches the commonest faults while their line is still known.
// lines has the line of each id so far.
func checkDraft(d events.Draft, at textfile.Pos, lines map[string]int) error {
	if strings.TrimSpace(d.Title) == "" {
		return at.Errorf("this task has no title; say in a line what is to be done")
	}
	if d.ID == "" {
		return nil
	}
	if err := events.CheckID(d.ID); err != nil {
		return at.Errorf("%w", err)
	}
	id := strings.ToLower(d.ID)
	if line, taken := lines[id]; taken {
		return at.Errorf("duplicate task id %q, first used on line %d (letter case does not count); give each task its own id", d.ID, line)
	}
	lines[id] = at.Line
	return nil
}

func (t nativeTask) draft() events.Draft {
	task := events.NewTask(t.Title)
	task.ID, task.Body, task.Paths = strings.TrimSpace(t.ID), t.Body, t.Paths
	task.Needs, task.Capabilities = splitCommas(t.Needs), splitCommas(t.Capabilities)
	if t.Priority != nil {
		task.Priority = *t.Priority
	}
	task.Estimate = cmp.Or(t.Estimate, task.Estimate)
	task.Mode = cmp.Or(events.Mode(t.Mode), task.Mode)
	task.Proficiency = cmp.Or(events.Proficiency(t.Proficiency), task.Proficiency)
	task.Review, task.Approve, task.Human, task.Milestone = t.Review, t.Approve, t.Human, t.Milestone
	return events.Draft{Task: task, State: cmp.Or(t.State.Status, events.Todo)}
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
