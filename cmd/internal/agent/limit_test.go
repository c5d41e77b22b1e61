package agent

import (
	"io"
	"testing"
	"time"

	"pgregory.net/rapid"

	"sdj/cmd/internal/config"
)

// RET-001: the services' own wording, beyond the recordings.
func TestClassify(t *testing.T) {
	for text, want := range map[string]config.LimitClass{
		"429 No capacity available for model x on the server":         config.LimitOverloaded,
		"We're currently experiencing high demand":                    config.LimitOverloaded,
		"429 You exceeded your current quota, please check your plan": config.LimitQuota,
		"429 You exceeded your current quota. Please retry in 12.5s.": config.LimitRate,
		"429 Slow down":                                                     config.LimitRate,
		"You've hit your rate limit.":                                       config.LimitRate,
		"You've reached your weekly rate limit.":                            config.LimitSession,
		"Sorry, you've exceeded your 5 hour session limits.":                config.LimitSession,
		"You've hit your Opus limit":                                        config.LimitSession,
		"400 API key not valid. Please pass a valid API key.":               config.LimitAuth,
		"Your access token could not be refreshed. Please sign in again.":   config.LimitAuth,
		"API Error: Request timed out.":                                     config.LimitTimeout,
		"400 Unknown field 'rate_limit' in an overloaded, unauthorized map": "",
		"cannot parse line 1429, column 503":                                "",
	} {
		if got := (apiError{text: text}).classify(); got != want {
			t.Errorf("%s: got %q", text, got)
		}
	}
}

// RET-001: the agent's words are no signal, even in a run that fails.
func TestQuotedLimitsAreOrdinaryFailures(t *testing.T) {
	for _, provider := range Builtins() {
		run := recorded(t, provider+"-mentions-limit.json")
		for _, run.Exit = range []int{1, 124} {
			if got := run.replay(provider, 100); got.Limit != nil {
				t.Errorf("%s: got %+v", provider, got.Limit)
			}
		}
	}
}

// RET-003
func TestResumeTime(t *testing.T) {
	berlin, _ := time.LoadLocation("Europe/Berlin")
	for _, c := range []struct{ now, text, want string }{
		{"2027-01-04T23:50:00+01:00", "resets 12am", "2027-01-05T00:00:00+01:00"},
		{"2027-01-04T11:50:00+01:00", "resets 12pm", "2027-01-04T12:00:00+01:00"},
		{"2027-01-04T07:44:30+01:00", "try again at 7:44\u202fAM.", "2027-01-04T07:44:00+01:00"},
		{"2027-01-05T00:00:20+01:00", "resets 11:59pm", "2027-01-04T23:59:00+01:00"},
		{"2027-01-04T09:30:00+01:00", "weekly limit · resets 9am", "2027-01-05T09:00:00+01:00"},
		{"2026-12-30T12:00:00+01:00", "resets Jan 2, 1pm (Asia/Kolkata)", "2027-01-02T13:00:00+05:30"},
		{"2027-01-01T00:01:00+01:00", "resets Dec 31 at 11:59pm", "2026-12-31T23:59:00+01:00"},
		{"2026-12-31T12:00:00+01:00", "try again at Jan 1st, 2027 12:05 AM.", "2027-01-01T00:05:00+01:00"},
		{"2027-03-27T23:00:00+01:00", "resets 4am", "2027-03-28T04:00:00+02:00"},
		{"2027-10-31T01:00:00+02:00", "resets 2:30am", "2027-10-31T02:30:00+02:00"},
		{"2027-10-31T02:10:00+01:00", "resets 2:30am", "2027-10-31T02:30:00+01:00"},
		{"2027-01-04T10:00:00Z", "try again in 15 hours 23 minutes.", "2027-01-05T01:23:00Z"},
		{"2027-01-04T10:00:00Z", "Please retry after 90 seconds.", "2027-01-04T10:01:30Z"},
		{"2027-01-04T10:00:00Z", "Retry-After: 30", "2027-01-04T10:00:30Z"},
		{"2027-01-04T10:00:00Z", "try again in 500ms", "2027-01-04T10:00:00.5Z"},
		{"2027-01-04T10:00:00Z", "total retry wait time: 5 seconds. Try again later.", ""},
		{"2027-01-04T10:00:00Z", "retry after 99999999999999999999 days", ""},
	} {
		now, _ := time.Parse(time.RFC3339, c.now)
		want, _ := time.Parse(time.RFC3339, c.want)
		if got := resumeTime(c.text, now.In(berlin)); !got.Equal(want) {
			t.Errorf("%s at %s: got %s", c.text, c.now, got)
		}
	}
}

func TestPrintedResetTimesAreReadBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		zone, _ := time.LoadLocation(rapid.SampledFrom([]string{"Asia/Kolkata", "Pacific/Kiritimati", "Pacific/Honolulu"}).Draw(t, "zone"))
		now := time.Unix(rapid.Int64Range(1.79e9, 1.9e9).Draw(t, "now"), 0)
		want := now.Add(time.Duration(rapid.IntRange(-30, 20*60).Draw(t, "minutes")) * time.Minute).Truncate(time.Minute)
		layout := rapid.SampledFrom([]string{"3:04pm", "Jan 2, 3:04pm", "Jan 2, 2006 3:04 PM"}).Draw(t, "layout")
		if got := resumeTime("resets "+want.In(zone).Format(layout)+" ("+zone.String()+")", now); !got.Equal(want) {
			t.Fatalf("got %s, want %s", got, want)
		}
	})
}

func TestConfiguredDetection(t *testing.T) {
	detection := config.RateLimitDetection{ExitCodes: []int{75}, StderrPatterns: []string{"Model is loading", "429"}}
	for _, c := range []struct {
		provider, stderr string
		exit             int
		class            string
		resume           int64
	}{
		{"local", "", 75, "rate_limit", 0},
		{"local", "MODEL IS LOADING, retry after 30s\nbye", 1, "rate_limit", 1030},
		{"gemini", "HTTP 429", 1, "rate_limit", 0},
		{"local", "model is loading", 0, "ok", 0},
		{"local", "error at line 1429", 1, "failed", 0},
		{"codex", recorded(t, "codex-text-failed-mentions-limit.json").Stderr, 1, "failed", 0},
	} {
		o := NewOutput(c.provider, detection)
		_, _ = io.WriteString(o.Stdout, "model is loading\n")
		_, _ = io.WriteString(o.Stderr, c.stderr)
		if class, resume := verdictOn(o.Outcome(c.exit, time.Unix(1000, 0))); class != c.class || resume != c.resume {
			t.Errorf("%+v: got %s until %d", c, class, resume)
		}
	}
}
