package hooks

import (
	"slices"
	"strings"

	"sdj/hooks/shell"
)

// userDecisions finds our own commands that only the user may decide on (SEC-001).
func userDecisions(commands []shell.Command) (findings []shell.Finding) {
	for _, c := range commands {
		if effect := decisionIn(ownArguments(c)); effect != "" {
			findings = append(findings, shell.Finding{
				Rule: "SEC-001 user-decision", Verdict: askOrDeny(), Part: c.Part,
				Reason: "This " + effect + ", which is for the user to decide.", Alternative: "Let the user approve it or run it themselves.",
			})
		}
	}
	return findings
}

func askOrDeny() shell.Verdict {
	if underRunner() {
		return shell.Deny
	}
	return shell.Ask
}

// ownArguments is what follows `git sdj`, without the shared flags that take a value.
func ownArguments(c shell.Command) (args []string) {
	words := c.Args
	if c.Program == "git" && len(words) > 0 && words[0] == "sdj" {
		words = words[1:]
	} else if c.Program != "git-sdj" {
		return nil
	}
	for i := 0; i < len(words); i++ {
		if words[i] == "--project" || words[i] == "--by" {
			i++
		} else {
			name, _, _ := strings.Cut(words[i], "=")
			args = append(args, name)
		}
	}
	return args
}

func decisionIn(args []string) string {
	i := slices.IndexFunc(args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
	if i < 0 {
		return ""
	}
	has := func(word string) bool { return slices.Contains(args, word) }
	switch name := args[i]; {
	case name == "handoff" && has("--apply"):
		return "lands changes to protected files"
	case name == "hooks" && (has("uninstall") || has("*")):
		return "removes the guard"
	case name == "architect" && (has("on") || has("*")):
		return "opens the spec gate (HOOK-003)"
	}
	return ""
}
