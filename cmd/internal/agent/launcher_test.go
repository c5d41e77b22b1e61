package agent

import (
	"slices"
	"strings"
	"testing"
)

func launchOf(t *testing.T, provider, defaults string, job Job) (Launch, error) {
	t.Helper()
	t.Setenv("HOME", t.TempDir())
	cfg := load(t, "{nickname: m, provider: "+provider+"}", defaults)
	job.Member = cfg.Members[0]
	return NewLaunch(cfg, job)
}

func withTemplate(provider, template string) string {
	return "providers: {" + provider + ": {command_template: '" + template + "'}}"
}

// SEC-001: a check's own flags are no bypass, and a reviewer gets no check to run.
func TestBuiltinCommands(t *testing.T) {
	for _, name := range Builtins() {
		defaults := "verify: [deno test --allow-all]\nproviders: {" + name + ": {command_params: {by_nickname: {m: {model: big}}}}}"
		for _, phase := range []Phase{PhaseEdit, PhaseReview, PhaseReport} {
			launch, err := launchOf(t, name, defaults, Job{Phase: phase})
			all := launch.Argv.String() + launch.Files["<temp>/policy.toml"]
			needsRule := phase == PhaseEdit && name != "codex" && name != "opencode"
			if err != nil || !strings.Contains(all, "--model big") || strings.Contains(all, "deno") != needsRule {
				t.Errorf("%s %s: %s, %v", name, phase, all, err)
			}
		}
	}
}

// SEC-001
func TestShortBypassFlags(t *testing.T) {
	for template, refused := range map[string]bool{
		"gemini -y": true, "npx -y @google/gemini-cli@1": false, "npx @google/gemini-cli -y": true, "/bin/opencode run --auto": true, "other --auto": false,
		"gemini -dy": true, "gemini -m my -p try": false, "gemini --approvalMode=yolo": true, "env COPILOT_ALLOW_ALL=1 copilot": true,
	} {
		if _, err := launchOf(t, "p", withTemplate("p", template), Job{Phase: PhaseEdit}); (err != nil) != refused {
			t.Errorf("%s: %v", template, err)
		}
	}
}

// SEC-001
func TestCopilotInheritsNoBypass(t *testing.T) {
	for _, defaults := range []string{"", withTemplate("copilot", "./wrapper.sh")} {
		if launch, err := launchOf(t, "copilot", defaults, Job{Phase: PhaseEdit}); !slices.Contains(launch.Env, "COPILOT_ALLOW_ALL=false") {
			t.Errorf("%q: got %q, %v", defaults, launch.Env, err)
		}
	}
}

// SEC-001: codex is always in one sandbox, its own or ours.
func TestCodexSandbox(t *testing.T) {
	const roots = "-c sandbox_workspace_write.exclude_slash_tmp=true --add-dir /cache"
	const exception = "\nexceptions: [{rule: SEC-001, member: m, approved_by: sam, reason: r, expires: 2999-01-01}]"
	for template, own := range map[string]string{
		"codex exec -": "codex exec --sandbox workspace-write " + roots + " -",
		"npx @openai/codex exec -s workspace-write":     "npx @openai/codex exec " + roots + " -s workspace-write",
		"codex exec --sandbox=read-only":                "codex exec --sandbox=read-only",
		"codex exec --sandbox danger-full-access":       "",
		"codex exec -c sandbox_mode=danger-full-access": "",
		"codex exec --yolo":                             "",
		"./wrapper.sh exec":                             "",
	} {
		launch, err := launchOf(t, "codex", withTemplate("codex", template)+exception, Job{Phase: PhaseEdit, Temp: "/t", Writable: []string{"/cache"}})
		want := own
		if own == "" {
			want = template
		}
		if err != nil || launch.Argv.String() != want || launch.OwnSandbox != (own != "") {
			t.Errorf("%s: got %+v, %v", template, launch, err)
		}
	}
}

func TestClaudeBudget(t *testing.T) {
	for template, added := range map[string]string{
		"claude -p": " --max-budget-usd 1.25", "claude -p --max-budget-usd 5": " --max-budget-usd 1.25",
		"claude -p --max-budget-usd=1": "", "./wrapper.sh": "",
	} {
		launch, err := launchOf(t, "claude", withTemplate("claude", template), Job{Phase: PhaseEdit, BudgetUSD: 1.25})
		if err != nil || launch.Argv.String() != template+added {
			t.Errorf("%s: got %s, %v", template, launch.Argv, err)
		}
	}
}

// SEC-001: everyday changes to a CLI's settings raise no alarm, and a new command does.
func TestMeaningOfSettings(t *testing.T) {
	for _, c := range []struct {
		meaning                      func(string, []byte) string
		name, before, routine, risky string
	}{
		{codexMeaning, "config.toml", "model = 'a'\n", "model = 'b'\n\n[projects.\"/x\"]\ntrust_level = 'trusted'\n", "notify = ['x']\n"},
		{geminiMeaning, "settings.json", `{"security":{}}`, `{"ui": {"theme": "x"}, "security": { }}`, `{"security":{},"hooks":{}}`},
		{copilotMeaning, "settings.json", "", `{"model":"x"}`, `{"hooks":{}}`},
		{copilotMeaning, "config.json", "", "// managed\n{\"firstLaunchAt\":1,\"installedPlugins\":[]}", "// managed\n{\"installedPlugins\":[{}]}"},
	} {
		of := func(content string) string { return c.meaning("/home/"+c.name, []byte(content)) }
		if of(c.before) != of(c.routine) || of(c.before) == of(c.risky) {
			t.Errorf("%s: %q, %q, %q", c.name, of(c.before), of(c.routine), of(c.risky))
		}
	}
}
