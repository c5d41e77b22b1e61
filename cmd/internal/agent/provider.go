package agent

import (
	"github.com/tidwall/gjson"
)

// provider is what is built in about one agent CLI. Adding a CLI means a file for
// its commands, a file for its output, and one entry in builtins.
type provider struct {
	name        string // also the program that `init` looks for
	reportsCost bool
	launcher
	// newReader follows the CLI's standard output, which is JSON lines.
	newReader func() eventReader
	// steps renders one of its events.
	steps func(s *Steps, kind string, event gjson.Result)
	// fileUsage reads the token counts of a CLI that writes them to a file.
	fileUsage func(file gjson.Result) *Usage
}

func builtins() []provider {
	return []provider{
		{name: "claude", launcher: claudeLauncher(), reportsCost: true, newReader: newClaudeReader, steps: claudeSteps},
		{name: "codex", launcher: codexLauncher(), newReader: newCodexReader, steps: codexSteps},
		{name: "gemini", launcher: geminiLauncher(), newReader: newGeminiReader, steps: geminiSteps},
		{name: "opencode", launcher: opencodeLauncher(), newReader: newOpencodeReader, steps: opencodeSteps, reportsCost: true},
		{name: "copilot", launcher: copilotLauncher(), newReader: newCopilotReader, steps: copilotSteps, fileUsage: copilotUsage},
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
