package runner

import (
	"testing"

	"sdj/events"
)

// GIT-002: each of these subjects passes commitlint's conventional rules.
func TestDefaultCommitMessage(t *testing.T) {
	for title, want := range map[string]string{
		"Add A File.":          "chore(t): add A File",
		"fix(api)!: Drop v1":   "fix(api)!: drop v1",
		"404\tpage\nis broken": "chore(t): do 404 page is broken",
		"Use f(x): Then Y":     "chore(t): use f(x) - Then Y",
		"...":                  "chore(t): do",
	} {
		if got := commitMessage("", events.Task{ID: "T", Title: title}, "default", "bot"); got != want {
			t.Errorf("%q gives %q, want %q", title, got, want)
		}
	}
}
