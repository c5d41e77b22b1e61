package limit

import (
	"os"
	"strings"
	"time"
)

// Now is the wall clock that limits are timed by. It has no monotonic part, so
// time that the machine spends asleep counts. SDJ_CLOCK_FILE names a file whose
// content, a duration, is added to it; that lets a test skip a wait.
func Now() time.Time {
	now := time.Now().Round(0)
	if file := os.Getenv("SDJ_CLOCK_FILE"); file != "" {
		text, _ := os.ReadFile(file) // no file is no offset
		offset, _ := time.ParseDuration(strings.TrimSpace(string(text)))
		return now.Add(offset)
	}
	return now
}
