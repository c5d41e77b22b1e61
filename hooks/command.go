package hooks

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sdj/gitcore"
	"sdj/hooks/shell"
	"sdj/protect"
)

func (p *Project) analyze(command, dir string) shell.Analysis {
	return shell.Analyze(command, shell.Context{
		Cwd: filepath.Clean(dir), Project: p.rootAsSpelt(), Home: os.Getenv("HOME"), TempDirs: protect.TempDirs(),
		CurrentBranch: func(dir string) string { return gitcore.Discover(resolve(dir)).Branch() },
		DefaultBranch: func(dir string) string { return gitcore.Discover(resolve(dir)).DefaultBranch() },
		LookupEnv:     os.LookupEnv, UnderRunner: underRunner(), UserRules: p.commandRules(),
	})
}

// rootAsSpelt keeps the symbolic links of the working directory, since the analysis compares text.
func (p *Project) rootAsSpelt() string {
	if below, inside := strings.CutPrefix(resolve(p.cwd), p.Root); inside {
		if root, ok := strings.CutSuffix(p.cwd, below); ok && root != "" {
			return root
		}
	}
	return p.Root
}

// shellEdits lists the changes that can be seen in a command line.
func (p *Project) shellEdits(analysis shell.Analysis, command string) (edits []edit) {
	for _, change := range analysis.Changes {
		e := edit{path: change.Path, removes: change.Kind != shell.Write, part: change.Part}
		edits = append(edits, e)
		// A star may also stand for unknown text, which is no reason to suspect every file.
		if _, inside := below(p.rootAsSpelt(), change.Path); inside && change.Glob && strings.ContainsAny(change.Part, "*?[") {
			matches, _ := filepath.Glob(change.Path) // a malformed pattern matches nothing
			for _, e.path = range matches {
				if !strings.HasPrefix(filepath.Base(e.path), ".") || strings.HasPrefix(filepath.Base(change.Path), ".") {
					edits = append(edits, e)
				}
			}
		}
	}
	var dirs []string
	for _, c := range analysis.Commands {
		if dir := cmp.Or(c.Dir, p.cwd); (c.Program == "apply_patch" || c.Program == "applypatch") && !slices.Contains(dirs, dir) && len(edits) <= maxEdits {
			dirs, edits = append(dirs, dir), append(edits, patchEdits(command, dir)...)
		}
	}
	return edits
}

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
