package agent

import (
	"encoding/json"
	"os"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"
)

// RET-001: no output breaks a reader, its verdict does not depend on how the
// output is cut up, and what it reports can be stored.
func FuzzOutput(f *testing.F) {
	providers := []string{"claude", "codex", "gemini", "opencode", "copilot", "custom"}
	files, err := os.ReadDir("testdata/runs")
	if err != nil {
		f.Fatal(err)
	}
	for _, file := range files {
		run := recorded(f, file.Name())
		provider, _, _ := strings.Cut(file.Name(), "-")
		f.Add(uint8(slices.Index(providers, provider)), run.Stdout, run.Stderr, uint8(run.Exit))
	}
	for _, number := range []string{"1e999", "-5", "1e18", "1800000060000", "253402300800", `"NaN"`} {
		for i, lines := range []string{
			`{"type":"rate_limit_event","rate_limit_info":{"status":"rejected","resetsAt":#}}` + "\n" +
				`{"type":"result","is_error":true,"api_error_status":429,"result":"You've hit your session limit","total_cost_usd":#,"usage":{"output_tokens":#}}`,
			`{"type":"turn.failed","error":{"message":"Rate limit reached. Please try again in #s."}}`,
			`{"type":"result","status":"error","error":{"message":"429 Please retry in #s."},"stats":{"output_tokens":#}}`,
			`{"type":"step_finish","part":{"cost":#,"tokens":{"output":#}}}`,
		} {
			f.Add(uint8(i), strings.ReplaceAll(lines, "#", number)+"\n", "", uint8(1))
		}
	}
	f.Fuzz(func(t *testing.T, which uint8, stdout, stderr string, exit uint8) {
		provider := providers[int(which)%len(providers)]
		run := recording{Stdout: stdout, Stderr: stderr, Exit: int(exit), Finished: 1_800_000_000}
		got := run.replay(provider, 1<<20)
		if _, err := json.Marshal(got); err != nil {
			t.Fatalf("cannot store %+v: %v", got, err)
		}
		if got.CostUSD != nil && *got.CostUSD < 0 {
			t.Errorf("a cost of %v would raise the budget", *got.CostUSD)
		}
		if got.Limit != nil && got.Limit.ResumeAt.After(time.Unix(run.Finished, 0).Add(longestWait+24*time.Hour)) {
			t.Errorf("would sleep until %v", got.Limit.ResumeAt)
		}
		if exit != 0 && !got.Failed || got.Failed != (got.Error != "") || !got.Failed && got.Limit != nil {
			t.Errorf("exit %d gave %+v", exit, got)
		}
		if inPieces := run.replay(provider, 61); !reflect.DeepEqual(got, inPieces) {
			t.Errorf("whole %+v, in pieces %+v", got, inPieces)
		}
		stepsOf(provider, stdout)
	})
}

func TestDeeplyNestedEventIsRead(t *testing.T) {
	deep := strings.Repeat("[", maxEvent/2-100) + strings.Repeat("]", maxEvent/2-100)
	run := recorded(t, "claude-edit.json")
	run.Stdout = `{"type":"assistant","message":{"content":` + deep + "}}\n" + run.Stdout
	if got := run.replay("claude", 1<<20); got.Failed || got.Message != "Done." {
		t.Errorf("got %+v", got)
	}
}
