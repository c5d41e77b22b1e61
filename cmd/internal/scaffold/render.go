package scaffold

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"sdj/gitcore"
)

func renderMembers(user gitcore.Identity, agents []string) string {
	var b strings.Builder
	b.WriteString("# Who may work on tasks. Of the agents that fit a task, the lowest priority number goes first.\nmembers:\n")
	if user.Email != "" {
		fmt.Fprintf(&b, "  - {nickname: %s, type: human, email: %s}\n", scalar(nickname(user, agents)), scalar(user.Email))
	}
	for i, name := range agents {
		const line = "  - {nickname: %s, type: agent, provider: %s, mode: %s, proficiency: expert, priority: %d}\n"
		fmt.Fprintf(&b, line, name, name, "edit", i+1)
		fmt.Fprintf(&b, line, name+"-review", name, "review", i+1)
	}
	b.WriteString("  # Any program that reads a plan on standard input and edits files can be an agent:\n" +
		"  # - {nickname: script, type: agent, provider: custom, mode: edit, command: [./tools/agent.sh]}\n")
	return b.String()
}

// nickname is the user's first name, unless an agent is called that.
func nickname(user gitcore.Identity, agents []string) string {
	first, _, _ := strings.Cut(strings.ToLower(user.Name), " ")
	first = cmp.Or(strings.Trim(first, "-,"), "me")
	if slices.Contains(agents, strings.TrimSuffix(first, "-review")) {
		return first + "-human"
	}
	return first
}

func renderDefaults(target string, found commands) string {
	var b strings.Builder
	setting := func(comment, key, value, example string) {
		fmt.Fprintf(&b, "# %s\n", comment)
		if value == "" {
			key, value = "# "+key, example
		}
		fmt.Fprintf(&b, "%s: %s\n\n", key, value)
	}
	setting("The branch that tasks land on. Without it: the branch checked out when a run starts.", "target", scalar(target), "main")
	setting("Commands that prepare a new worktree. All commands run without a shell.", "setup", list(found.setup), "[npm ci]")
	setting("Commands that must pass before a task lands. Required; [] lands work unchecked.", "verify", list(found.verify), "[make test]")
	b.WriteString("# parallel: 4       # agents at work at once\n" +
		"# timeout: 45m      # for one agent run\n" +
		"# max_repairs: 2    # further attempts after a failed check\n")
	return b.String()
}

func list(items []string) string {
	if len(items) == 0 {
		return ""
	}
	return "[" + strings.Join(items, ", ") + "]"
}

// scalar quotes text that YAML would not read back as it is.
func scalar(text string) string {
	if plain := regexp.MustCompile(`^(\w[\w.@+/-]*)?$`); plain.MatchString(text) && !strings.EqualFold(text, "null") {
		return text
	}
	return strconv.Quote(text)
}
