package importer

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"
)

func TestBacklogFoldersAndStatuses(t *testing.T) {
	task := func(id, status, more string) string {
		return fmt.Sprintf("---\nid: %s\ntitle: Some work\nstatus: %s\n%s---\n", id, status, more)
	}
	project := t.TempDir()
	for name, text := range map[string]string{
		"config.yml":                  "project_name: Pantry\nstatuses: [\"Open\", \"In Review\", \"Shipped\"]\n",
		"tasks/task-1 - A.md":         task("task-1", "Open", "dependencies: [task-5]\n"),
		"tasks/task-2 - B.md":         task("task-2", "in review", ""),
		"tasks/task-3 - C.md":         task("task-3", "Shipped", ""),
		"tasks/task-4 - D.md":         task("task-4", "Someday", ""),
		"completed/task-5 - E.md":     task("task-5", "Open", ""),
		"archive/tasks/task-6 - F.md": task("task-6", "Open", ""),
		"archive/tasks/task-7 - G.md": task("task-7", "Shipped", ""),
		"archive/tasks/task-1 - H.md": task("task-1", "Shipped", ""), // its id was given out again
		"drafts/task-8 - I.md":        task("task-8", "Draft", ""),
	} {
		path := filepath.Join(project, "backlog", name)
		if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
			t.Fatal(err)
		}
		if err := os.WriteFile(path, []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want := []string{
		"task-1 todo [task-5] held=false", "task-2 todo [] held=false", "task-3 done [] held=false", "task-4 todo [] held=true",
		"task-5 done [] held=false", "task-6 cancelled [] held=false", "task-7 done [] held=false",
	}
	for _, dir := range []string{project, filepath.Join(project, "backlog")} {
		result, err := Read(dir, nil, Options{})
		var got []string
		for _, d := range result.Drafts {
			got = append(got, fmt.Sprintf("%s %s %v held=%t", d.ID, d.State, d.Needs, d.Human))
		}
		if err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %q, %v; notes %q", dir, got, err, result.Notes)
		}
	}
}
