//go:build providers

package providertest

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tidwall/gjson"

	"sdj/testrepo/mockmodel"
)

// installed is a project after `hooks install`, with the trust that the user is told to give.
func installed(t *testing.T, c cli, script ...mockmodel.Step) *project {
	p := newProject(t, c, append(script, mockmodel.Say("Done."))...)
	p.Write("scratch/specs/api.md", "old\n")
	p.Write("governance/rules.yaml", "gates: []\n")
	p.sdj(0, "hooks", "install")
	p.env = append(p.env, "GEMINI_CLI_TRUST_WORKSPACE=true", "PWD="+p.Dir)
	if c.name == "codex" {
		p.trustCodexHooks()
	}
	return p
}

// trustCodexHooks writes what approving them under /hooks does.
func (p *project) trustCodexHooks() {
	config, _ := os.ReadFile(filepath.Join(p.home, ".codex/config.toml"))
	file := filepath.Join(p.Dir, ".codex/hooks.json")
	hooks, _ := os.ReadFile(file)
	config = fmt.Appendf(config, "[projects.%q]\ntrust_level = 'trusted'\n", p.Dir)
	for event, key := range map[string]string{"PreToolUse": "pre_tool_use", "PostToolUse": "post_tool_use", "SubagentStop": "subagent_stop"} {
		command := gjson.GetBytes(hooks, "hooks."+event+".0.hooks.0.command").Raw
		hash := sha256.Sum256([]byte(`{"event_name":"` + key + `","hooks":[{"async":false,"command":` + command + `,"timeout":600,"type":"command"}]}`))
		config = fmt.Appendf(config, "[hooks.state.%q]\ntrusted_hash = 'sha256:%x'\n", file+":"+key+":0:0", hash)
	}
	p.At(p.home).Write(".codex/config.toml", string(config))
}

// converse allows edits and the shell, so that only a hook can stop them.
func (p *project) converse(c cli) {
	p.t.Helper()
	args := map[string][]string{
		"claude":   {"--permission-mode", "acceptEdits", "--allowedTools", "Bash", "-p"},
		"codex":    {"exec", "-c", "allow_login_shell=false", "--sandbox", "workspace-write"},
		"gemini":   {"--approval-mode", "auto_edit", "--allowed-tools", "run_shell_command", "-p"},
		"opencode": {"run"},
		"copilot":  {"--no-auto-update", "--trust-folder", "--allow-tool=write", "--allow-tool=shell", "-p"},
	}[c.name]
	if stdout, stderr, status := p.start(filepath.Join(p.path, c.name), append(args, "Go on")...); status != 0 {
		p.t.Fatalf("%s: exit status %d\n%s%s", c.name, status, stdout, stderr)
	}
}

func cliNamed(name string) cli {
	return clis()[slices.IndexFunc(clis(), func(c cli) bool { return c.name == name })]
}

// HOOK-001, HOOK-002, HOOK-003, HOOK-006: the installed files deny, warn, and let no question through unanswered.
func TestInstalledHooks(t *testing.T) {
	eachCLI(t, func(t *testing.T, c cli) {
		p := installed(t, c, c.shell("chmod 600 base.txt"), c.shell("chmod 777 base.txt"), c.write("scratch/specs/new.md", "A spec."),
			c.shell("touch .specdojo/guard.yaml"), c.shell("echo 'process_rules: [{id: a}]' > governance/rules.yaml"))
		p.converse(c)
		p.expectMode("base.txt", 0o600)
		p.told(1, "chmod-777")
		p.told(2, "HOOK-003")
		p.told(3, "guard-config")
		p.heard("governance/rules.yaml:1")
		if _, err := os.Stat(filepath.Join(p.Dir, ".specdojo/guard.yaml")); err == nil {
			t.Error("the guard's configuration was written without consent")
		}
	})
}

// HOOK-002: copilot also runs the hooks of Claude Code's settings, and its question holds there.
func TestCopilotWithClaudesSettings(t *testing.T) {
	t.Parallel()
	c := cliNamed("copilot")
	p := installed(t, c, c.shell("touch .specdojo/guard.yaml"))
	if err := os.RemoveAll(filepath.Join(p.Dir, ".github")); err != nil {
		t.Fatal(err)
	}
	p.converse(c)
	p.told(0, "guard-config")
}

// HOOK-003: gemini would take both names for files behind the gate.
func TestGeminiGuessesPaths(t *testing.T) {
	t.Parallel()
	c := cliNamed("gemini")
	p := installed(t, c, c.write("@scratch/specs/new.md", "A spec."),
		mockmodel.Call("replace", mockmodel.Args{"file_path": "api.md", "instruction": "Renew it.", "old_string": "old", "new_string": "new"}))
	p.converse(c)
	p.told(0, "HOOK-003")
	p.told(1, "HOOK-003")
}

// HOOK-004: a pending flag stops each CLI's own tool for sub-agents.
func TestLaunchesWaitForRecords(t *testing.T) {
	t.Parallel()
	for name, launch := range map[string]mockmodel.Step{
		"gemini":   mockmodel.Call("invoke_agent", mockmodel.Args{"agent_name": "generalist", "prompt": "Work"}),
		"opencode": mockmodel.Call("task", mockmodel.Args{"subagent_type": "general", "description": "Work", "prompt": "Work"}),
		"copilot":  mockmodel.Call("task", mockmodel.Args{"agent_type": "explore", "name": "work", "description": "Work", "prompt": "Work"}),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			p := installed(t, cliNamed(name), launch)
			p.Write(".claude/hooks/.obligations-pending", "")
			p.converse(cliNamed(name))
			p.told(0, "HOOK-004")
		})
	}
}
