package report

import (
	"strconv"
	"strings"
	"time"

	"sdj/gitcore"
)

// ParseSince reads a duration before now, a date, a time of day or a date with a time.
func ParseSince(text string, now time.Time) (time.Time, error) {
	since, ok := parseMoment(strings.ToUpper(strings.TrimSpace(text)), now)
	switch {
	case !ok:
		return since, gitcore.Invalid("--since: cannot read %q; give a duration (12h, 3d), a date (2027-01-04), a time (22:00), or a date and a time", text)
	case since.After(now):
		return since, gitcore.Invalid("--since: %q is in the future; give an earlier time", text)
	}
	return since, nil
}

func parseMoment(text string, now time.Time) (time.Time, bool) {
	if span, err := time.ParseDuration(strings.ToLower(text)); err == nil {
		return now.Add(-span), true
	}
	for unit, days := range map[string]int{"D": 1, "W": 7} {
		if count, found := strings.CutSuffix(text, unit); found {
			n, err := strconv.ParseUint(count, 10, 14)
			return now.AddDate(0, 0, -int(n)*days), err == nil
		}
	}
	for _, layout := range []string{time.RFC3339, "2006-01-02T15:04Z07:00", "2006-01-02T15:04:05", "2006-01-02T15:04", time.DateOnly} {
		if t, err := time.ParseInLocation(layout, strings.Replace(text, " ", "T", 1), now.Location()); err == nil {
			return t, true
		}
	}
	for _, layout := range []string{time.TimeOnly, "15:04"} {
		if clock, err := time.Parse(layout, text); err == nil {
			t := time.Date(now.Year(), now.Month(), now.Day(), clock.Hour(), clock.Minute(), clock.Second(), 0, now.Location())
			if t.After(now) { // 22:00, asked in the morning
				t = t.AddDate(0, 0, -1)
			}
			return t, true
		}
	}
	return time.Time{}, false
}
