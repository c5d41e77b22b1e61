package agent

import (
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sdj/cmd/internal/config"
)

// launcher is how one agent CLI is started.
type launcher struct {
	// command is the launch command unless the configuration has a template.
	command func(request) Launch
	// complete, if set, adds what only a run knows to that command or to a template's.
	complete func(Job, *Launch)
	// guard has either command call `git sdj guard` before each tool.
	guard func(j Job, l *Launch, checkout string) error
	// needs says what the CLI must be able to write, in a run that ends by until.
	needs func(home string, until time.Time) Needs
	// bypass, if set, matches a word that skips permission checks, and is harmless in other programs.
	bypass string
}

// request is what a built-in command may depend on.
type request struct {
	Job
	model  string
	verify []config.Command
}

func (r request) readOnly() bool { return r.mode() == config.Review }

func (r request) mayBrowse() bool { return hasCapability(r.Member, "web_search") }

// withModel leaves the choice to the CLI's own settings unless command_params has a model.
func (r request) withModel(argv ...string) []string {
	if r.model == "" {
		return argv
	}
	return append(argv, "--model", r.model)
}

// shellPrefixes start the commands that an edit agent needs: the checks, and
// reading Git. With nobody to ask, the CLIs refuse most others.
func (r request) shellPrefixes() (prefixes []config.Command) {
	for _, command := range r.verify {
		// The agent may narrow `go test ./...` to the package it works on.
		if last := len(command) - 1; last > 1 && command[last] == "./..." {
			command = command[:last]
		}
		prefixes = append(prefixes, command)
	}
	for _, verb := range []string{"status", "diff", "log", "show", "blame", "ls-files"} {
		prefixes = append(prefixes, config.Command{"git", verb})
	}
	return prefixes
}

// programAt finds a CLI in a command that may start it through another program,
// as in `npx -y @google/gemini-cli`. It is -1 if no word names the CLI.
func programAt(argv []string, name string) int {
	return slices.IndexFunc(argv, func(word string) bool {
		base, _, _ := strings.Cut(filepath.Base(word), "@")
		return !strings.Contains(word, "=") && slices.Contains([]string{name, name + "-cli", name + "-code", name + "-ai"}, base)
	})
}

// option finds the value of `--name value` or `--name=value`, under any of its names.
func option(argv []string, names ...string) (value string, found bool) {
	for i, word := range argv {
		name, value, joined := strings.Cut(word, "=")
		if !slices.Contains(names, name) {
			continue
		}
		if !joined && i+1 < len(argv) {
			value = argv[i+1]
		}
		return value, true
	}
	return "", false
}

// addOption puts an option last among those of the program at an index, where it outranks an earlier one.
func addOption(argv []string, program int, name, value string) []string {
	end := len(argv)
	if i := slices.Index(argv[program:], "--"); i >= 0 {
		end = program + i
	}
	return slices.Insert(argv, end, name, value)
}

// withoutOption removes what option finds after an index.
func withoutOption(argv []string, program int, name string) []string {
	for i := program; i < len(argv); i++ {
		if argv[i] == name {
			return slices.Delete(argv, i, min(i+2, len(argv)))
		} else if strings.HasPrefix(argv[i], name+"=") {
			return slices.Delete(argv, i, i+1)
		}
	}
	return argv
}
