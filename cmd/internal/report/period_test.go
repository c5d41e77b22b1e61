package report

import (
	"testing"
	"time"

	"sdj/events"
)

func TestParseSince(t *testing.T) {
	now := time.Date(2027, 1, 4, 8, 0, 0, 0, time.FixedZone("", 3600))
	for text, want := range map[string]string{
		"90m": "01-04 06:30", " 2D ": "01-02 08:00", "1w": "12-28 08:00", "22:00": "01-03 22:00", "7:15": "01-04 07:15",
		"2027-01-02": "01-02 00:00", "2027-01-02 09:30": "01-02 09:30", "2027-01-02t09:30:00z": "01-02 10:30",
		"-1h": "", "2027-02-01": "", "d": "", "12": "",
	} {
		got, err := ParseSince(text, now)
		if (err != nil) != (want == "") || err == nil && got.In(now.Location()).Format("01-02 15:04") != want {
			t.Errorf("%q: got %v, %v; want %q", text, got, err, want)
		}
	}
}

func TestOverlappingRunsAreOneNight(t *testing.T) {
	claim := func(id string) events.Event { return events.Event{Type: events.EventClaim, Task: id, Run: id} }
	done := func(id string) events.Event { return events.Event{Type: events.EventComplete, Task: id} }
	log := []events.Event{claim("old"), done("old"), claim("a"), claim("b"), done("a"), claim("c"), done("b"), done("c")}
	if first := lastNight(runsIn(log)); first != 2 {
		t.Errorf("the night starts at event %d, want 2", first)
	}
}
