package live

import (
	"fmt"
	"strings"
	"testing"
	"time"
	"unicode"

	"github.com/rivo/uniseg"
	"pgregory.net/rapid"

	"sdj/cmd/internal/runner"
	"sdj/events"
)

func TestFrameFitsAnyTerminal(t *testing.T) {
	pieces := rapid.SampledFrom([]string{"word ", "日本語", "👩‍👩‍👧", "e\u0301", "\x1b[2J", "\r\n", "\t", "\xff", "\u202e", "\u009b"})
	text := rapid.Map(rapid.SliceOfN(pieces, 0, 40), func(parts []string) string { return strings.Join(parts, "") })
	rapid.Check(t, func(t *rapid.T) {
		now, hostile := time.Now(), text.Draw(t, "text")
		f := frame{board: &board{runs: []*run{{}}}, now: now, width: rapid.IntRange(0, 120).Draw(t, "width"), height: rapid.IntRange(-1, 70).Draw(t, "height")}
		f.backlog = backlog{total: 1000, done: 400, todo: 500, ready: []string{hostile}, titles: map[string]string{hostile: hostile}, limited: []time.Time{now}}
		for range rapid.IntRange(0, 32).Draw(t, "agents") {
			f.runs[0].tasks = append(f.runs[0].tasks, &task{name: hostile, step: hostile, since: now, Progress: runner.Progress{Member: hostile}})
		}
		lines := f.lines()
		if len(lines) > max(f.height, 0) {
			t.Fatalf("%d lines", len(lines))
		}
		for _, l := range lines {
			if shown := l.render(f.width, false); uniseg.StringWidth(shown) > f.width || strings.ContainsFunc(shown, unicode.IsControl) {
				t.Fatalf("%q", shown)
			}
		}
	})
}

func TestFrameShowsCostAndCountdown(t *testing.T) {
	now := time.Now()
	f := frame{board: &board{}, now: now.Add(75 * time.Second), limitNow: now, width: 79, height: 22}
	for _, phase := range []runner.Phase{runner.PhaseStart, runner.PhaseEdit} {
		f.apply(Event{Record: Record{Progress: &runner.Progress{Time: now, Task: "api", Phase: phase, Attempt: 2}}})
	}
	f.apply(Event{Record: Record{Progress: &runner.Progress{Time: now, Task: ".target", Phase: runner.PhaseIntegrate}}})
	if got := len(f.runs[0].tasks); got != 1 {
		t.Fatalf("%d tasks under way", got)
	}
	for _, spend := range []events.Spend{{Usage: events.Usage{CostUSD: new(1.5)}}, {Uncounted: 1}} {
		f.apply(Event{Record: Record{Detail: &runner.Detail{Task: "api", Spend: &spend}}})
	}
	f.limited = []time.Time{now.Add(3 * time.Hour), now.Add(time.Hour)}
	var shown strings.Builder
	for _, l := range f.lines() {
		fmt.Fprintln(&shown, l.render(f.width, false))
	}
	for _, want := range []string{"edit #2    1:15  $1.50+", "resumes in 1:00:00", "2 tasks on hold"} {
		if !strings.Contains(shown.String(), want) {
			t.Errorf("no %q in\n%s", want, &shown)
		}
	}
}

func TestLastStep(t *testing.T) {
	for _, c := range []struct{ provider, text, want string }{
		{"custom", "one\n\x1b]0;title\a\x1b[31mtwo\x1b[m\n\nSDJ-RESULT: {}\n", "two"},
		{"", "10%\r90%\r\n", "90%"},
		{"claude", `{"type":"assistant","message":{"content":[{"type":"tool_use","name":"Bash","input":{"command":"make"}}]}}` + "\n", "> Bash make"},
	} {
		if got := lastStep([]byte(c.text), c.provider); got != c.want {
			t.Errorf("%q gave %q, want %q", c.text, got, c.want)
		}
	}
}
