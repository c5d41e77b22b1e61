package importer

import (
	"cmp"
	"reflect"
	"strings"

	"sdj/cmd/internal/textfile"
	"sdj/events"
)

type nativeTask struct {
	At textfile.Pos
	Settings
	Title string      `key:"title"`
	Body  string      `key:"body"`
	State nativeState `key:"state"`
}

// TaskType is what one task of the native format is read into, for its schema.
func TaskType() reflect.Type { return reflect.TypeFor[nativeTask]() }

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
		drafts[i] = events.Draft{Task: t.Task(t.Title, t.Body), State: cmp.Or(t.State.Status, events.Todo)}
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
		err = src.at(0).Errorf("holds no tasks; list them like this: tasks: [{title: Add a health check}]")
	}
	if len(file.Tasks) > maxTasks {
		err = tooManyTasks(src.name)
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
