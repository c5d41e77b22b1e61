package importer

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"sdj/events"
)

func TestEveryNativeField(t *testing.T) {
	schema := events.NewTask("Design the schema")
	schema.ID = "1.10"
	want := []events.Draft{{Task: schema, State: events.Done}, {State: events.Todo, Task: events.Task{
		ID: "api", Title: "Add the café endpoint", Body: "Return 200.\nName the build.\n", Needs: []string{"1.10"},
		Paths: []string{"server/**"}, Estimate: events.Duration(90 * time.Minute), Mode: events.ModeReview,
		Capabilities: []string{"web_search"}, Proficiency: events.High, Review: true, Approve: true, Human: true, Milestone: true,
	}}}
	for _, file := range []string{"testdata/tasks.yaml", "testdata/tasks.json"} {
		if got, err := Read(file, nil, Options{}); err != nil || !reflect.DeepEqual(got.Drafts, want) {
			t.Errorf("%s: got %+v, %v", file, got, err)
		}
	}
}

func TestBadTasksNameTheirLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                       "holds no tasks",
		"# nothing\ntasks:":      "holds no tasks",
		"- title: a\n- id: b":    ":2: this task has no title",
		"- {title: a, id: ../a}": ":1: invalid task id",
		"- {title: a, id: a}\n- {title: b, id: A}": ":2: duplicate task id",
		"- {title: a, state: doing}":               "todo, done, cancelled",
		"- {title: a, estimate: 30}":               ":1: estimate:",
	} {
		if _, err := Read("-", strings.NewReader(text), Options{}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func BenchmarkNativeYAML(b *testing.B) {
	for _, count := range []int{10_000, 100_000} {
		var text strings.Builder
		for i := range count {
			fmt.Fprintf(&text, "- id: t%d\n  title: Task number %[1]d\n  needs: [t%d]\n  estimate: 30m\n", i, i/2)
		}
		b.Run(fmt.Sprint(count), func(b *testing.B) {
			for b.Loop() {
				if _, err := Read("-", strings.NewReader(text.String()), Options{}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func TestTooManyValuesAreRefusedUnparsed(t *testing.T) {
	for _, value := range []string{"a,", "\n", "- [ ] a\n"} {
		if _, err := readText(strings.Repeat(value, 4_000_001)); err == nil || !strings.Contains(err.Error(), "more than the limit of 4000000") {
			t.Errorf("%q: got %v", value, err)
		}
	}
}

func TestTooManyTasksAreRefused(t *testing.T) {
	for _, task := range []string{"- title: a\n", "- [ ] a\n", `{"id": "a"} 1 `} {
		if _, err := readText(strings.Repeat(task, maxTasks+1)); err == nil || !strings.Contains(err.Error(), "limit of 250000 tasks") {
			t.Errorf("%q: got %v", task, err)
		}
	}
}

func TestLimitsCountAWholeDirectory(t *testing.T) {
	const backlogTask = "---\nid: t\nstatus: To Do\n---\n"
	for _, c := range []struct{ extension, half, want string }{
		{".yaml", "tasks: []\n#" + strings.Repeat("x", limitMiB<<19), "64 MiB"},
		{".yaml", "tasks: []\n#" + strings.Repeat(",", maxMarks/2), "4000000 lines"},
		{".yaml", strings.Repeat("- title: a\n", maxTasks/2+1), "250000 tasks"},
		{".md", backlogTask + strings.Repeat(" ", limitMiB<<19), "64 MiB"},
	} {
		dir := t.TempDir()
		for _, name := range []string{"a", "b"} {
			if err := os.WriteFile(filepath.Join(dir, name+c.extension), []byte(c.half), 0o644); err != nil {
				t.Fatal(err)
			}
		}
		if _, err := Read(dir, nil, Options{}); err == nil || !strings.Contains(err.Error(), dir+": holds more than the limit of "+c.want) {
			t.Errorf("%s of %s: got %v", c.want, c.extension, err)
		}
	}
}
