package agent

import (
	"time"

	"sdj/cmd/internal/config"
)

// provider is what is built in about one agent CLI. Adding a CLI means one file
// with its functions and one entry in builtins.
type provider struct {
	name        string // also the program that `init` looks for
	reportsCost bool
	// command is the launch command unless the configuration has a template.
	command func(request) []string
	// newReader follows the CLI's standard output, which is JSON lines.
	newReader func() eventReader
	// steps renders one of those lines; ok is false if it is not an event.
	steps func(line []byte) (steps []string, ok bool)
	// needs says what the CLI must be able to write, in a run that ends by until.
	needs func(home string, until time.Time) Needs
}

// request is what a built-in command may depend on.
type request struct {
	member config.Member
	mode   config.Mode
	params config.Params
	verify []config.Command
}

// eventReader keeps what matters of a stream of events.
type eventReader interface {
	// read takes one line and reports whether it was an event.
	read(line []byte) bool
	outcome() Outcome
}

func builtins() []provider {
	return []provider{
		{name: "claude", reportsCost: true, command: claudeCommand, newReader: newClaudeReader, steps: claudeSteps, needs: claudeNeeds},
	}
}

func builtin(name string) (provider, bool) {
	for _, p := range builtins() {
		if p.name == name {
			return p, true
		}
	}
	return provider{}, false
}

// Builtins names the agent CLIs that work without a command template.
func Builtins() (names []string) {
	for _, p := range builtins() {
		names = append(names, p.name)
	}
	return names
}

// ReportsCost reports whether a provider says what a run has cost.
func ReportsCost(name string) bool {
	p, _ := builtin(name)
	return p.reportsCost
}
