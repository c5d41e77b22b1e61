package agent

import (
	"encoding/json"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
	_ "time/tzdata"

	"pgregory.net/rapid"

	"sdj/cmd/internal/config"
)

type recording struct {
	Stdout, Stderr string
	Exit           int
	TZ             string
	Finished       int64    `json:"finished_unix"`
	Expect         struct { // model-labelled
		Class  string
		Resume int64 `json:"resume_unix"`
	}
}

func recorded(t testing.TB, file string) (run recording) {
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
	o := NewOutput(provider, config.RateLimitDetection{})
	for part := range slices.Chunk([]byte(r.Stdout), chunk) {
		_, _ = o.Stdout.Write(part)
	}
	_, _ = io.WriteString(o.Stderr, r.Stderr)
	zone, _ := time.LoadLocation(r.TZ)
	return o.Outcome(r.Exit, time.Unix(r.Finished, 0).In(zone))
}

// RET-001: every run gets its class and its resume time, however their output is cut up.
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
		if class, resume := verdictOn(got); class != run.Expect.Class || resume != run.Expect.Resume || got.OverBudget != strings.Contains(file.Name(), "budget") {
			t.Errorf("%s: got %s until %d, want %+v: %s", file.Name(), class, resume, run.Expect, got.Error)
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
	for _, provider := range append(Builtins(), "custom") {
		o := NewOutput(provider, config.RateLimitDetection{})
		for range 1 << 10 {
			_, _ = o.Stdout.Write(noise)
			_, _ = o.Stderr.Write(noise)
		}
		_, _ = io.WriteString(o.Stdout, "\nthe end")
		held := cap(o.text.data) + cap(o.errors.data) + cap(o.lines.line) + cap(o.logs.line)
		if got := o.Outcome(0, time.Now()).Message; !strings.HasSuffix(got, "the end") || held > 2*maxEvent {
			t.Errorf("%s: holds %d bytes, and a message of %d", provider, held, len(got))
		}
	}
}

func verdictOn(out Outcome) (class string, resume int64) {
	switch {
	case !out.Failed:
		return "ok", 0
	case out.Limit == nil:
		return "failed", 0
	}
	return string(out.Limit.Class), max(0, out.Limit.ResumeAt.Unix())
}

func TestEachProviderGivesMessageAndUsage(t *testing.T) {
	for _, provider := range Builtins() {
		got := recorded(t, provider+"-edit.json").replay(provider, 100)
		if got.Message != "Done." || (got.CostUSD != nil) != ReportsCost(provider) {
			t.Errorf("%s: got %+v", provider, got)
		}
		if provider != "copilot" && *got.Usage != (Usage{Input: 2000, Output: 100, CacheRead: 400}) {
			t.Errorf("%s: got %+v", provider, got.Usage)
		}
		if denied := recorded(t, provider+"-edit-refused.json").replay(provider, 100).Denied; len(denied) != 1 {
			t.Errorf("%s: denied %q", provider, denied)
		}
	}
}

func TestOtherSourcesOfUsage(t *testing.T) {
	want := Usage{Input: 7, Output: 2, CacheRead: 3}
	o := NewOutput("copilot", config.RateLimitDetection{})
	o.ReadUsage([]byte(`{"modelMetrics": {"m": {"usage": {"inputTokens": 10, "outputTokens": 2, "cacheReadTokens": 3}}}}`))
	if got := o.Outcome(0, time.Now()); *got.Usage != want {
		t.Errorf("copilot: got %+v", got.Usage)
	}
	document := "{\n" + `"response": "Hi", "stats": {"models": {"m": {"tokens": {"prompt": 10, "candidates": 2, "cached": 3}}}}` + "\n}\n"
	if got := (recording{Stdout: document}).replay("gemini", 9); got.Message != "Hi" || *got.Usage != want {
		t.Errorf("gemini: got %+v", got)
	}
	thinking := `{"type":"result","stats":{"total_tokens":12,"input_tokens":10,"output_tokens":1,"cached":3}}`
	if got := (recording{Stdout: thinking}).replay("gemini", 9); *got.Usage != want {
		t.Errorf("gemini with thinking: got %+v", got.Usage)
	}
	unpriced := recorded(t, "opencode-edit.json")
	unpriced.Stdout = strings.ReplaceAll(unpriced.Stdout, "0.00381", "0")
	if got := unpriced.replay("opencode", 100); got.CostUSD != nil {
		t.Errorf("opencode: an unknown price became %v", *got.CostUSD)
	}
}

// overAfter reports whether the output is over after a silence.
func overAfter(o *Output, silence time.Duration) bool {
	time.Sleep(silence) // on synctest's clock
	select {
	case <-o.Over():
		return true
	default:
		return false
	}
}

func TestOverOnlyAfterTheFinalResult(t *testing.T) {
	for _, name := range []string{"claude-edit", "claude-subagent-background", "codex-edit", "gemini-edit", "opencode-edit", "copilot-edit"} {
		provider, _, _ := strings.Cut(name, "-")
		run := recorded(t, name+".json")
		synctest.Test(t, func(t *testing.T) {
			o := NewOutput(provider, config.RateLimitDetection{})
			for line := range strings.Lines(run.Stdout) {
				if overAfter(o, 30*time.Second) {
					t.Fatalf("%s: over before %s", name, line)
				}
				_, _ = io.WriteString(o.Stdout, line)
			}
			if !overAfter(o, 6*time.Second) || o.Outcome(143, time.Now()).Failed {
				t.Errorf("%s: lingering must end in success", name)
			}
		})
	}
}

func TestOverWaitsForBackgroundWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		o := NewOutput("claude", config.RateLimitDetection{})
		_, _ = io.WriteString(o.Stdout, `{"type":"system","subtype":"background_tasks_changed","tasks":[{}]}`+"\n"+`{"type":"result"}`+"\n")
		if overAfter(o, time.Hour) {
			t.Error("over while a sub-agent works")
		}
	})
}

func TestOverWhenOpencodeSitsOutALimit(t *testing.T) {
	run := recorded(t, "opencode-session-limit-logs.json")
	synctest.Test(t, func(t *testing.T) {
		o := NewOutput("opencode", config.RateLimitDetection{})
		_, _ = io.WriteString(o.Stderr, run.Stderr)
		if overAfter(o, time.Minute) || !overAfter(o, time.Minute) {
			t.Error("a short wait is opencode's, a long one is ours")
		}
		if class, _ := verdictOn(o.Outcome(0, time.Now())); class != "rate_limit" {
			t.Errorf("got %s", class)
		}
	})
}

// RET-003: the plugin's event has the time, and the log line that may follow does not replace it.
func TestOpencodeAnnouncesItsWait(t *testing.T) {
	for wait, long := range map[int64]bool{60_000: false, 9_000_000: true} {
		synctest.Test(t, func(t *testing.T) {
			o, now := NewOutput("opencode", config.RateLimitDetection{}), time.Now()
			fmt.Fprintf(o.Stdout, `{"type":"sdj_status","busy":true,"retry":{"message":"Later.","next":%d,"timestamp":%d}}`+"\n", now.UnixMilli()+wait, now.UnixMilli())
			_, _ = io.WriteString(o.Stderr, recorded(t, "opencode-session-limit-logs.json").Stderr)
			if overAfter(o, time.Second) != long {
				t.Errorf("a wait of %d ms", wait)
			}
			if class, resume := verdictOn(o.Outcome(143, now)); long && (class != "rate_limit" || resume != now.Unix()+wait/1000) {
				t.Errorf("got %s until %d", class, resume)
			}
		})
	}
}

// A compaction ends as a last step does, and the model may take long to answer after it.
func TestOpencodeGoesOnAfterACompaction(t *testing.T) {
	const summary = `{"type":"step_start"}` + "\n" + `{"type":"step_finish","part":{"reason":"stop"}}` + "\n"
	for _, output := range []string{
		summary + `{"type":"text","part":{"synthetic":true,"text":"Continue."}}` + "\n",
		`{"type":"sdj_status","busy":true}` + "\n" + summary,
	} {
		synctest.Test(t, func(t *testing.T) {
			o := NewOutput("opencode", config.RateLimitDetection{})
			if _, _ = io.WriteString(o.Stdout, output); overAfter(o, time.Hour) {
				t.Errorf("stopped at work after %s", output)
			}
			if _, _ = io.WriteString(o.Stdout, summary+`{"type":"sdj_status","busy":false}`+"\n"); !overAfter(o, time.Minute) {
				t.Errorf("left to linger after %s", output)
			}
		})
	}
}

func stepsOf(provider, output string) (got []string) {
	steps := NewSteps(provider)
	for line := range strings.Lines(output) {
		got = append(got, steps.Read([]byte(line))...)
	}
	return append(got, steps.End()...)
}

func TestSteps(t *testing.T) {
	const file = " /home/dev/Projects/app/hello.txt"
	for provider, want := range map[string][]string{
		"claude":   {"started claude-opus-5-6", "> Write" + file, "Done.", "finished ($0.01)", "plain"},
		"codex":    {"started", "> add" + file, "Done.", "finished", "plain"},
		"gemini":   {"started gemini-2.5-pro", "> write_file hello.txt", "Done.", "finished", "plain"},
		"opencode": {"> write" + file, "Done.", "finished", "plain"},
		"copilot":  {"started", "> create" + file, "Done.", "finished", "plain"},
	} {
		if got := stepsOf(provider, recorded(t, provider+"-edit.json").Stdout+"plain\n"); !slices.Equal(got, want) {
			t.Errorf("%s: got %q", provider, got)
		}
	}
	piece := func(text string) string { return `{"type":"message","role":"assistant","content":"` + text + "\"}\n" }
	if got := stepsOf("gemini", piece("on")+piece(`e\ntw`)+piece("o")); !slices.Equal(got, []string{"one", "two"}) {
		t.Errorf("pieces: got %q", got)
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
	for _, payload := range []string{"", "done", "{}", "null", `{"status": "ok"}`, `{"status": "done"`, `{"status": "done"} x`, `{"verdict": "lgtm"}`,
		"{\"status\": \"blocked\", \"summary\": \"a\nb\"}", "{\n\"status\": \"blocked\",\n}"} {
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
