package hooks

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"time"

	"sdj/gitcore"
	"sdj/hooks/shell"
)

// clockSkew is how far ahead a file's time may be, as on a network file system.
const clockSkew = 5 * time.Minute

// GateState says whether the spec gate is open, and why (HOOK-003).
type GateState struct {
	Open     bool       `json:"open"`
	Variable string     `json:"variable,omitempty"` // set if it holds the gate open
	Expires  *time.Time `json:"expires,omitempty"`  // set if a marker does
	Marker   string     `json:"marker"`
	Paths    []string   `json:"paths"`
}

// Gate reads the state. Under the runner only the variable counts, since an agent could write a marker.
func (p *Project) Gate() GateState {
	gate := p.Settings().SpecGate
	state := GateState{Marker: p.marker(), Paths: gate.Paths}
	if value := os.Getenv(gate.EnvName); value != "" && (gate.EnvValue == "" || value == gate.EnvValue) {
		state.Open, state.Variable = true, gate.EnvName
	}
	if set, fresh := stampWithin(state.Marker, gate.Expires); fresh && !underRunner() {
		state.Open, state.Expires = true, new(set.Add(gate.Expires).Truncate(time.Second))
	}
	return state
}

// OpenGate sets or renews the marker.
func (p *Project) OpenGate() error {
	if underRunner() {
		return gitcore.Refuse("SEC-001", "an agent run cannot open the spec gate; it is open for a task whose `paths` name the spec path")
	}
	if err := p.excludeMarker(); err != nil {
		return fmt.Errorf("keep the marker out of commits: %w", err)
	}
	return stamp(p.marker())
}

// CloseGate removes the marker.
func (p *Project) CloseGate() error {
	if err := os.Remove(p.marker()); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func (p *Project) marker() string {
	switch name := p.Settings().SpecGate.MarkerFile; {
	case name != "":
		return p.path(name)
	case p.GitDir == "":
		return p.path(".specdojo/architect-active")
	}
	return filepath.Join(p.GitDir, "sdj", "architect-active")
}

func (p *Project) excludeMarker() error {
	name := p.Settings().SpecGate.MarkerFile
	if name == "" {
		return nil
	}
	return p.exclude("/" + strings.NewReplacer(`\`, `\\`, "*", `\*`, "?", `\?`, "[", `\[`).Replace(name))
}

// hideMarker covers a marker that was made by hand.
func (p *Project) hideMarker() {
	if !underRunner() {
		_ = p.excludeMarker() // the next call tries again
	}
}

func (p *Project) gateZones() []guardedZone {
	zones := []guardedZone{{zones: []zone{fileZone(p.marker())}, mayRemove: true, finding: shell.Finding{
		Rule: "HOOK-003 spec-marker", Verdict: askOrDeny(),
		Reason: "This file opens the spec gate, which is for the user to decide.", Alternative: "Ask the user to run `git sdj architect on`.",
	}}}
	if p.Gate().Open {
		return zones
	}
	next := "Ask the user to open it with the architect skill or `git sdj architect on`; until then, propose the change in your reply."
	if underRunner() {
		next = "Leave the specification as it is, and say in your last message what should change in it."
	}
	return append(zones, guardedZone{zones: globZones(p.Root, p.Settings().SpecGate.Paths...), finding: shell.Finding{
		Rule: "HOOK-003 spec-gate", Verdict: shell.Deny, Alternative: next,
		Reason: "Only the architect changes specifications, and the spec gate is closed.",
	}})
}

// stamp writes the time into a file. Readers go by the file's own time, so `touch` does as well.
func stamp(name string) error {
	return write(name, time.Now().UTC().Format(time.RFC3339)+"\n", os.O_TRUNC|syscall.O_NOFOLLOW)
}

func stampWithin(name string, limit time.Duration) (set time.Time, fresh bool) {
	info, err := os.Lstat(name)
	if err != nil || !info.Mode().IsRegular() {
		return set, false
	}
	age := time.Since(info.ModTime())
	return info.ModTime(), age > -clockSkew && age <= limit
}
