package config

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"
)

// Numbers that are checked as they are read, so that an error has its line.
type (
	// Count is a whole number from 0.
	Count int
	// Positive is a whole number from 1.
	Positive int
	// Seconds is a number from 0.
	Seconds float64
	// Factor is a number from 1.
	Factor float64
)

// UnmarshalText accepts 0 and up.
func (n *Count) UnmarshalText(text []byte) error { return atLeast(n, text, 0) }

// UnmarshalText accepts 1 and up.
func (n *Positive) UnmarshalText(text []byte) error { return atLeast(n, text, 1) }

// UnmarshalText accepts 0 and up.
func (n *Seconds) UnmarshalText(text []byte) error { return atLeast(n, text, 0) }

// UnmarshalText accepts 1 and up.
func (n *Factor) UnmarshalText(text []byte) error { return atLeast(n, text, 1) }

func atLeast[T ~int | ~float64](target *T, text []byte, least float64) error {
	number, err := strconv.ParseFloat(strings.TrimSpace(string(text)), 64)
	if inRange := number >= least && number <= math.MaxInt32; err != nil || !inRange {
		return fmt.Errorf("%.40q is not a number from %v to %d", text, least, math.MaxInt32)
	}
	if *target = T(number); float64(*target) != number {
		return fmt.Errorf("%.40q is not a whole number", text)
	}
	return nil
}

// Duration is a length of time above zero, written with its unit.
type Duration struct{ time.Duration }

// UnmarshalText accepts 90s, 45m or 1h 30m.
func (d *Duration) UnmarshalText(text []byte) (err error) {
	d.Duration, err = time.ParseDuration(strings.ToLower(strings.ReplaceAll(string(text), " ", "")))
	if err != nil || d.Duration <= 0 {
		return fmt.Errorf("%.40q is not a length of time; write it with a unit, such as 90s, 45m or 2h", text)
	}
	return nil
}

// Date is the start of a day in local time.
type Date struct{ time.Time }

// UnmarshalText accepts only year-month-day, the one order that is not ambiguous.
func (d *Date) UnmarshalText(text []byte) (err error) {
	if d.Time, err = time.ParseInLocation(time.DateOnly, strings.TrimSpace(string(text)), time.Local); err != nil {
		return fmt.Errorf("%.40q is not a date; write it as YYYY-MM-DD", text)
	}
	return nil
}

// Glob is a doublestar pattern.
type Glob string

// UnmarshalText refuses a malformed pattern, which would protect nothing.
func (g *Glob) UnmarshalText(text []byte) error {
	pattern := strings.TrimSpace(string(text))
	if pattern == "" || !doublestar.ValidatePattern(pattern) {
		return fmt.Errorf("%.80q is not a glob; write one such as \"deploy/**\"", text)
	}
	if pattern[0] == '!' || slices.Contains(strings.Split(pattern, "/"), "..") {
		return fmt.Errorf("%.80q would not match what it seems to: a glob cannot be negated with ! or climb with ..; name the files from the top", text)
	}
	*g = Glob(pattern)
	return nil
}

// CommitMessage is the format of a task's commit message; empty means the built-in one.
type CommitMessage string

// UnmarshalText refuses unknown placeholders.
func (m *CommitMessage) UnmarshalText(text []byte) error {
	*m = CommitMessage(strings.TrimSpace(string(text)))
	if _, unknown := commitParams("", "", "", "").Fill(string(*m)); unknown != "" {
		return fmt.Errorf("unknown placeholder {%s}; use {id}, {title}, {project} or {member}", unknown)
	}
	return nil
}

// Format fills the placeholders.
func (m CommitMessage) Format(id, title, project, member string) string {
	message, _ := commitParams(id, title, project, member).Fill(string(m))
	return message
}

func commitParams(id, title, project, member string) Params {
	return Params{"id": id, "title": title, "project": project, "member": member}
}
