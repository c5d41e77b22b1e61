package install

import (
	_ "embed"
	"encoding/json"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"sdj/gitcore"
)

var (
	//go:embed files/architect.md
	architectSkill string
	//go:embed files/plan.md
	planSkill string
	// OpencodePlugin hands opencode's tool calls to the guard, in a run or out of one.
	//go:embed files/opencode.js
	OpencodePlugin string
)

const (
	claudeShared = ".claude/settings.json"
	claudeLocal  = ".claude/settings.local.json"
)

// cli is an agent CLI. Its first part is the one that calls the guard.
type cli struct {
	name  string
	signs []string // any of these shows that the repository uses it
	parts []part
}

func clis(root string) []cli {
	return []cli{
		{"claude", nil, []part{
			claudeHooks().part("claude", claudeShared, unlessPlain("Claude Code skips "+claudeShared+", which is not plain JSON in UTF-8. "+
				"The guard is in "+claudeLocal+" too; remove comments and final commas so that other clones get it")),
			claudeLocalPart(root),
			wholeFile("claude", ".claude/skills/sdj-architect/SKILL.md", architectSkill, ""),
			wholeFile("claude", ".claude/skills/sdj-plan/SKILL.md", planSkill, ""),
		}},
		{"codex", []string{".codex"}, []part{codexHooks().part("codex", ".codex/hooks.json",
			always("codex skips these hooks in silence until you trust the project and approve them under /hooks; it reads those of the main checkout"))}},
		{"gemini", []string{".gemini"}, []part{geminiHooks().part("gemini", ".gemini/settings.json",
			always("gemini runs these hooks once you trust the folder; in scripts, set GEMINI_CLI_TRUST_WORKSPACE=true"))}},
		{"copilot", []string{".github/hooks", ".github/copilot-instructions.md"}, []part{wholeFile("copilot", ".github/hooks/sdj-guard.json",
			copilotHooks(guardCommand), "copilot runs these hooks once you trust the folder; in scripts, pass --trust-folder")}},
		{"opencode", []string{".opencode", "opencode.json", "opencode.jsonc"}, []part{
			wholeFile("opencode", ".opencode/plugins/sdj-guard.js", OpencodePlugin, ""),
		}},
	}
}

// CLIs names the agent CLIs that can be set up.
func CLIs() (names []string) {
	for _, c := range clis("") {
		names = append(names, c.name)
	}
	return names
}

func (c cli) configuredIn(root string) bool {
	return slices.ContainsFunc(c.signs, func(sign string) bool { return gitcore.Exists(filepath.Join(root, sign)) })
}

func always(advice string) func(string) string { return func(string) string { return advice } }

func isPlainJSON(text string) bool { return json.Valid([]byte(strings.TrimPrefix(text, "\ufeff"))) }

func unlessPlain(advice string) func(string) string {
	return func(text string) string {
		if isPlainJSON(text) {
			return ""
		}
		return advice
	}
}

// claudeLocalPart pins the hooks on: only here does false outrank a true in the
// user's own settings. It also carries them if claude would skip the shared file.
func claudeLocalPart(root string) part {
	return part{
		owner: "claude", path: claudeLocal, unmarked: true,
		add: func(text string) (string, error) {
			if shared, _ := readFile(filepath.Join(root, claudeShared)); strings.Trim(string(shared), blank) != "" && !isPlainJSON(string(shared)) {
				return inTurn(text, editJSON(pinHooks), claudeHooks().add(guardCommand))
			}
			return editJSON(pinHooks)(text)
		},
		remove: func(text string) (string, error) { return inTurn(text, editJSON(removeHooks), editJSON(unpinHooks)) },
		next:   unlessPlain("Claude Code skips " + claudeLocal + ", which is not plain JSON in UTF-8; remove comments and final commas"),
	}
}

// copilotHooks needs no orDeny: copilot denies on any failure.
func copilotHooks(guard string) string {
	return fmt.Sprintf(`{
  "version": 1,
  "hooks": {
    "preToolUse": [{ "type": "command", "bash": %[1]s }],
    "postToolUse": [{ "type": "command", "bash": %[1]s }]
  }
}
`, quote(guard))
}

// CopilotForRun is the hooks file of a run.
func CopilotForRun() string { return copilotHooks(runCommand) }

// wholeFile is a file of our own. Once the user has changed it, it is theirs.
func wholeFile(owner, path, content, advice string) part {
	ours := func(text string) bool { return strings.ReplaceAll(text, "\r\n", "\n") == content }
	return part{
		owner: owner, path: path,
		add: func(text string) (string, error) {
			if strings.Trim(text, blank) == "" {
				return content, nil
			}
			return text, nil
		},
		remove: func(text string) (string, error) {
			if ours(text) {
				return "", nil
			}
			return text, nil
		},
		next: func(text string) string {
			if !ours(text) {
				return path + " differs from ours and was kept; to get ours, delete it and install again"
			}
			return advice
		},
	}
}

// excludePart keeps the local settings out of commits.
func excludePart(repo *gitcore.Repo) part {
	const line = "/" + claudeLocal + "\n"
	path, _ := filepath.Rel(repo.Root, filepath.Join(repo.CommonDir, "info", "exclude")) // both are absolute
	return part{
		owner: "git", path: path, unmarked: true,
		add: func(text string) (string, error) {
			if strings.Contains(text, claudeLocal) {
				return text, nil
			}
			return appendLines(text, line), nil
		},
		remove: func(text string) (string, error) { return cutLines(text, line), nil },
	}
}
