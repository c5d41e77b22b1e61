package agent

import (
	"cmp"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"sdj/cmd/internal/config"

	"github.com/tidwall/gjson"
)

// HOOK-002: claude takes one --settings, so a template's own must be in ours.
func TestClaudeGuardKeepsOwnSettings(t *testing.T) {
	const own = `{"model":"mine","disableAllHooks":true}`
	for _, flag := range []string{"--settings '" + own + "'", "--settings=mine.json"} {
		cfg := load(t, "{nickname: m, provider: claude}", "providers:\n  claude:\n    command_template: claude "+flag+" -p\n")
		if err := os.WriteFile(filepath.Join(cfg.Root, "mine.json"), []byte(own), 0o644); err != nil {
			t.Fatal(err)
		}
		job := Job{Member: cfg.Members[0], Phase: PhaseEdit, Temp: "/private"}
		launch, err := NewLaunch(cfg, job)
		if err == nil {
			err = launch.Guard(job, cfg.Root)
		}
		settings, _ := option(launch.Argv, "--settings")
		if content, inFile := launch.Files[settings]; inFile {
			settings = content
		}
		got := gjson.Get(settings, "[model,disableAllHooks,hooks.PreToolUse.0.hooks.0.onFailure]").Raw
		if err != nil || got != `["mine",false,"block"]` || strings.Count(launch.Argv.String(), "--settings") != 1 {
			t.Errorf("%s: got %s in %s, %v", flag, got, launch.Argv, err)
		}
	}
}

// HOOK-002: our plugins join the user's settings, which may forbid things, and the reviewer's.
func TestOpencodeGuardKeepsOwnSettings(t *testing.T) {
	t.Setenv(opencodeVariable, `{"permission": {"bash": "deny"}, "plugin": ["mine"],} // careful`)
	job := Job{Member: config.Member{Provider: "opencode"}, Phase: PhaseReview, Temp: "/t"}
	launch, err := launchOf(t, "opencode", "", job)
	if err = cmp.Or(err, launch.Guard(job, "")); err != nil {
		t.Fatal(err)
	}
	got := gjson.Get(strings.TrimPrefix(launch.Env[len(launch.Env)-1], opencodeVariable+"="), "[permission.bash,agent.sdj-review.mode,plugin]").Raw
	if got != `["deny","primary",["mine","file:///t/sdj-guard.js","file:///t/sdj-status.js"]]` {
		t.Errorf("got %s", got)
	}
}
