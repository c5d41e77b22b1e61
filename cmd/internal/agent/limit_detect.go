package agent

import (
	"bytes"
	"fmt"
	"slices"
	"strings"
	"time"

	"sdj/cmd/internal/config"
)

// detector looks for the signals of a provider's rate_limit_detection.
type detector struct {
	exitCodes []int
	patterns  [][]byte // in lower case
	matched   string   // the last line that held one
}

func newDetector(detection config.RateLimitDetection) detector {
	d := detector{exitCodes: detection.ExitCodes}
	for _, text := range detection.StderrPatterns {
		if strings.TrimSpace(text) != "" {
			d.patterns = append(d.patterns, []byte(strings.ToLower(text)))
		}
	}
	return d
}

func (d *detector) read(line []byte) {
	if len(d.patterns) == 0 {
		return
	}
	lower := bytes.ToLower(line)
	if slices.ContainsFunc(d.patterns, func(p []byte) bool { return holds(lower, p) }) {
		d.matched = string(line)
	}
}

// holds finds text in line, but no number inside a longer one: 429 is not in "line 1429".
func holds(line, text []byte) bool {
	digit := func(i int) bool { return i >= 0 && i < len(line) && '0' <= line[i] && line[i] <= '9' }
	parts := func(i int) bool { return !digit(i-1) || !digit(i) }
	for from := 0; ; from++ {
		i := bytes.Index(line[from:], text)
		if i < 0 {
			return false
		}
		if from += i; parts(from) && parts(from+len(text)) {
			return true
		}
	}
}

// limit judges a failed run.
func (d *detector) limit(r report, end ending, now time.Time) *Limit {
	last := lastLine(end.stderr)
	if r.echoes {
		d.matched, last = "", r.cause.text
		d.read([]byte(last))
	}
	signal := strings.TrimSpace(withoutColour(d.matched))
	if signal == "" && slices.Contains(d.exitCodes, end.exit) {
		signal = strings.TrimSuffix(fmt.Sprintf("exit status %d: %s", end.exit, last), ": ")
	}
	if signal == "" {
		return nil
	}
	return apiError{text: signal, class: config.LimitRate}.limit(now)
}
