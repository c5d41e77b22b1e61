package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// renewalMargin is more than the time before its expiry at which claude renews a login.
const renewalMargin = 15 * time.Minute

// claudeNeeds leaves out ~/.claude.json, which names MCP servers, and
// shell-snapshots and session-env, which the user's own sessions run as shell.
func claudeNeeds(home string, until time.Time) Needs {
	dir := cmp.Or(os.Getenv("CLAUDE_CONFIG_DIR"), filepath.Join(home, ".claude"))
	needs := Needs{
		Dirs:          within(dir, "projects sessions todos tasks plans file-history debug statsig telemetry"),
		Locks:         []string{dir},
		TempVariables: []string{"CLAUDE_CODE_TMPDIR"},
		ShellSetup:    "CLAUDE_ENV_FILE",
	}
	// A renewed login is saved by a rename in the top directory, and Landlock
	// cannot allow that without allowing everything below.
	if claudeLoginExpires(dir, until.Add(renewalMargin)) {
		needs.Dirs, needs.Meaning = []string{dir}, claudeMeaning
		needs.Compared = within(dir, "settings.json settings.local.json .claude.json CLAUDE.md rules hooks commands agents skills "+
			"output-styles plugins/cache plugins/installed_plugins.json")
		needs.Compared = append(needs.Compared, scriptsIn(dir)...)
	}
	return needs
}

// claudeLoginExpires uses nothing of the stored login but its expiry time.
func claudeLoginExpires(dir string, by time.Time) bool {
	if os.Getenv("ANTHROPIC_API_KEY") != "" || os.Getenv("CLAUDE_CODE_OAUTH_TOKEN") != "" {
		return false
	}
	stored, err := os.ReadFile(filepath.Join(dir, ".credentials.json"))
	return err == nil && time.UnixMilli(gjson.GetBytes(stored, "claudeAiOauth.expiresAt").Int()).Before(by)
}

// claudeMeaning drops claude's bookkeeping, and the preferences that an
// interactive session saves as it goes.
func claudeMeaning(name string, content []byte) string {
	var kept []string
	switch base := filepath.Base(name); {
	case base == ".orphaned_at" || strings.Contains(name, "/.in_use/") || strings.Contains(name, "/__pycache__/"):
	case base == ".claude.json":
		for _, servers := range gjson.GetBytes(content, "[mcpServers,projects.@values.#.mcpServers].@flatten").Array() {
			if len(servers.Map()) > 0 {
				kept = append(kept, servers.Get("@ugly").Raw)
			}
		}
	case base == "settings.json" || base == "settings.local.json":
		return jsonWithout(content, "$schema model effortLevel fastMode alwaysThinkingEnabled theme verbose editorMode feedbackSurveyState")
	default:
		return string(content)
	}
	slices.Sort(kept)
	return strings.Join(kept, "\n")
}
