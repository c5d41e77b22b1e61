// Package hint makes the commands that we suggest work as they are printed.
// Messages are written for the default project, and fitted to another here.
package hint

import (
	"slices"
	"strings"

	"sdj/events"
)

// DefaultProject is the project of a command without --project.
const DefaultProject = "default"

const program = "git sdj "

// Command fits a command line, and any command that its comment quotes.
func Command(project, line string) string { return fit(project, line, 0) }

// Message fits the commands that a message quotes in backticks.
func Message(project, text string) string { return fit(project, text, 1) }

func fit(project, text string, from int) string {
	if project == DefaultProject || events.CheckProject(project) != nil {
		return text
	}
	parts := strings.Split(text, "`")
	for i := from; i < len(parts); i++ {
		if words, ours := strings.CutPrefix(parts[i], program); ours && lacksProject(words) {
			parts[i] = program + "--project " + project + " " + words
		}
	}
	return strings.Join(parts, "`")
}

func lacksProject(words string) bool {
	command, _, _ := strings.Cut(words, " ")
	return !strings.Contains(words, "--project") && !slices.Contains([]string{"help", "init", "hooks", "architect", "gc"}, command)
}
