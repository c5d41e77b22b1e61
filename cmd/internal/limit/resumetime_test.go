package limit

import (
	"testing"
	"time"

	"sdj/cmd/internal/agent"
	"sdj/cmd/internal/config"
)

// RET-003: a limit that outlasts its reset is neither probed in a tight loop,
// nor slept on until tomorrow, nor tried for ever.
func TestOutlastedLimitBacksOff(t *testing.T) {
	policy := new(config.Defaults).LimitPolicy("claude", true)
	reset := time.Date(2027, 1, 4, 7, 44, 0, 0, time.UTC)
	for name, again := range map[string]time.Time{"the same time": reset, "read as tomorrow": reset.AddDate(0, 0, 1)} {
		now := reset.Add(-3 * time.Hour)
		r := strike(Rest{}, agent.Limit{Class: "session_limit", ResumeAt: reset}, now, now)
		if r.Until = ResumeTime(r, policy); !r.Until.Equal(reset) {
			t.Fatalf("%s: first resume at %v", name, r.Until)
		}
		probes := 0
		for ; !r.Until.IsZero() && probes < 100; probes++ {
			now = r.Until.Add(time.Second)
			r = strike(r, agent.Limit{Class: "session_limit", ResumeAt: again}, now, now)
			r.Until = ResumeTime(r, policy)
			if wait := r.Until.Sub(now); !r.Until.IsZero() && (wait < firstGrace || wait > policy.MaxWait) {
				t.Fatalf("%s: probe %d waits %v", name, probes, wait)
			}
		}
		if probes != maxStrikes {
			t.Errorf("%s: gave up after %d probes", name, probes)
		}
	}
}

// RET-003: no source, no resume.
func TestResumeNeedsASource(t *testing.T) {
	policy, now := new(config.Defaults).LimitPolicy("claude", false), time.Now()
	for _, c := range []struct {
		met  agent.Limit
		want time.Time
	}{
		{agent.Limit{Class: "rate_limit"}, now.Add(900 * time.Second)},
		{agent.Limit{Class: "rate_limit", ResumeAt: now.Add(time.Second)}, now.Add(time.Second)},
		{agent.Limit{Class: "session_limit"}, time.Time{}},
		{agent.Limit{Class: "overloaded"}, time.Time{}},
		{agent.Limit{Class: "quota", ResumeAt: now.Add(time.Hour)}, time.Time{}},
		{agent.Limit{Class: "auth", ResumeAt: now.Add(time.Hour)}, time.Time{}},
	} {
		if got := ResumeTime(strike(Rest{}, c.met, now, now), policy); !got.Equal(c.want) {
			t.Errorf("%+v: resumes at %v, want %v", c.met, got, c.want)
		}
	}
}
