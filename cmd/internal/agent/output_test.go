package agent

import (
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

type recording struct {
	Stdout, Stderr string
	Exit           int
	Expect         struct{ Class string } // model-labelled
}

func recorded(t *testing.T, file string) (run recording) {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata/runs", file))
	if err == nil {
		err = json.Unmarshal(data, &run)
	}
	if err != nil {
		t.Fatal(err)
	}
	return run
}

func (r recording) replay(provider string, chunk int) Outcome {
	o := NewOutput(provider)
	for part := range slices.Chunk([]byte(r.Stdout), chunk) {
		_, _ = o.Stdout.Write(part)
	}
	_, _ = io.WriteString(o.Stderr, r.Stderr)
	return o.Outcome(r.Exit)
}

// RET-001: exactly the failed runs fail, however their output is cut up.
func TestRecordedRuns(t *testing.T) {
	files, err := os.ReadDir("testdata/runs")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range files {
		run := recorded(t, file.Name())
		provider, _, _ := strings.Cut(file.Name(), "-")
		got := run.replay(provider, 1<<20)
		if got.Failed != (run.Expect.Class != "ok") || got.Failed != (got.Error != "") || !reflect.DeepEqual(got, run.replay(provider, 7)) {
			t.Errorf("%s: got %+v", file.Name(), got)
		}
	}
}

func TestClaudeDetails(t *testing.T) {
	edit := recorded(t, "claude-edit.json").replay("claude", 100)
	if edit.Message != "Done." || *edit.Usage != (Usage{Input: 2000, Output: 100, CacheRead: 400}) || *edit.CostUSD != 0.01008 {
		t.Errorf("edit: got %+v", edit)
	}
	if got := recorded(t, "claude-edit-refused.json").replay("claude", 100).Denied; len(got) != 1 || !strings.HasPrefix(got[0], "Write ") {
		t.Errorf("denied: got %q", got)
	}
	if killed := recorded(t, "claude-timeout.json").replay("claude", 100); killed.Usage != nil || killed.CostUSD != nil {
		t.Errorf("unknown cost must stay unknown: got %+v", killed)
	}
	for name, want := range map[string]string{
		"auth": "Invalid API key", "budget": "maximum budget", "usage-error": "unknown option",
		"text-session-limit": "hit your", "rate-limit-long": "API error 429",
	} {
		if got := recorded(t, "claude-"+name+".json").replay("claude", 100).Error; !strings.Contains(got, want) {
			t.Errorf("%s: got %q", name, got)
		}
	}
	quota := recorded(t, "claude-quota.json")
	quota.Exit = 0
	if !quota.replay("claude", 100).Failed {
		t.Error("an error event must fail the run even with exit status 0")
	}
}

func TestHugeOutputKeepsItsEndInBoundedMemory(t *testing.T) {
	noise := []byte(strings.Repeat("x", 1<<16))
	for _, provider := range []string{"custom", "claude"} {
		o := NewOutput(provider)
		for range 1 << 10 {
			_, _ = o.Stdout.Write(noise)
			_, _ = o.Stderr.Write(noise)
		}
		_, _ = io.WriteString(o.Stdout, "\nthe end")
		held := cap(o.text.data) + cap(o.errors.data) + cap(o.lines.line)
		if got := o.Outcome(0).Message; !strings.HasSuffix(got, "the end") || held > 2*maxEvent {
			t.Errorf("%s: holds %d bytes, and a message of %d", provider, held, len(got))
		}
	}
}

func TestSteps(t *testing.T) {
	var got []string
	for line := range strings.Lines(recorded(t, "claude-edit.json").Stdout + "plain\n") {
		got = append(got, Steps("claude", []byte(line))...)
	}
	want := []string{"started claude-opus-5-6", "> Write /home/dev/Projects/app/hello.txt", "Done.", "finished ($0.01)", "plain"}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestParseResult(t *testing.T) {
	const line = `SDJ-RESULT: {"status": "blocked", "summary": "s"}`
	blocked := Result{Status: Blocked, Summary: "s", Text: "Hi"}
	for message, want := range map[string]Result{
		"Hi\r\n" + line + "\r\n\r\n":       blocked,
		"Hi\n```json\n" + line + "\n```\n": blocked,
		"Hi\n`" + line + "`":               blocked,
		"Hi\n**SDJ-RESULT:** {\n \"status\": \"Blocked\",\n \"summary\": \"s\"\n}": blocked,
		line + "\nwas only an example":                                             {Text: line + "\nwas only an example"},
		`SDJ-RESULT: {"verdict": "FAIL"}`:                                          {Verdict: Fail},
		"Hi":                                                                       {Text: "Hi"},
	} {
		if got, err := ParseResult(message); err != nil || got != want {
			t.Errorf("%q: got %+v, %v", message, got, err)
		}
	}
	for _, payload := range []string{"", "done", "{}", "null", `{"status": "ok"}`, `{"status": "done"`, `{"status": "done"} x`, `{"verdict": "lgtm"}`} {
		if got, err := ParseResult("SDJ-RESULT: " + payload); err == nil || got.Status != "" {
			t.Errorf("%q: got %+v, %v", payload, got, err)
		}
	}
}

func TestResultSurvivesAnyText(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := Result{Status: Done, Summary: rapid.String().Draw(t, "summary")}
		payload, _ := json.Marshal(want)
		got, err := ParseResult(rapid.String().Draw(t, "text") + "\nSDJ-RESULT: " + string(payload))
		if got.Text = ""; err != nil || got != want {
			t.Fatalf("got %+v, %v", got, err)
		}
	})
}
