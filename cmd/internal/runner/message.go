package runner

import (
	"strings"
	"unicode"

	"sdj/cmd/internal/config"
	"sdj/events"
)

// maxSubject is commitlint's limit, counted as it counts: in UTF-16 units, which bytes never fall short of.
const maxSubject = 100

// commitMessage is the configured format or else a subject that passes
// commitlint's conventional rules. Only a task's title reaches it, on one line.
func commitMessage(format config.CommitMessage, task events.Task, project, member string) string {
	title := strings.Join(strings.FieldsFunc(task.Title, func(r rune) bool { return unicode.IsSpace(r) || unicode.IsControl(r) }), " ")
	if format != "" {
		return format.Format(task.ID, title, project, member)
	}
	prefix, subject := "chore("+strings.ToLower(task.ID)+")", title
	if kind, rest, found := strings.Cut(title, ": "); found && isConventional(kind) {
		prefix, subject = kind, rest
	}
	subject = strings.ReplaceAll(subject, "): ", ") - ") // commitlint's scope runs to the last "): "
	first, rest, _ := strings.Cut(subject, " ")
	if first = strings.ToLower(first); !strings.ContainsFunc(first, unicode.IsLower) {
		first = "do " + first // without letters in front, any case rule may match
	}
	header := prefix + ": " + first + " " + rest
	if len(header) > maxSubject {
		end := strings.LastIndexByte(header[:maxSubject+1], ' ')
		if end < maxSubject*3/4 || end <= len(prefix)+len(": do") { // a long word is cut rather than dropped
			end = maxSubject
		}
		header = strings.ToValidUTF8(header[:end], "")
	}
	return strings.TrimRight(header, ". ")
}

func isConventional(prefix string) bool {
	kind, scope, scoped := strings.Cut(strings.TrimSuffix(prefix, "!"), "(")
	switch kind {
	case "build", "chore", "ci", "docs", "feat", "fix", "perf", "refactor", "revert", "style", "test":
		return !scoped || strings.HasSuffix(scope, ")") && len(scope) < maxSubject/2
	}
	return false
}
