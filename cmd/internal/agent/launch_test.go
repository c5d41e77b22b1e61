package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sdj/cmd/internal/config"
)

func load(t *testing.T, members, defaults string) *config.Config {
	t.Helper()
	root := t.TempDir()
	if err := os.Mkdir(filepath.Join(root, ".specdojo"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{config.MembersFile: "members: [" + members + "]", config.DefaultsFile: defaults} {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	cfg, err := config.Load(root)
	if err != nil {
		t.Fatal(err)
	}
	return cfg
}

// SEL-001
func TestFitting(t *testing.T) {
	members := load(t, `{nickname: sam, type: human}, {nickname: last, provider: p},
		{nickname: two, provider: p, priority: 2, proficiency: expert, capabilities: [web]},
		{nickname: one, provider: p, priority: 1}, {nickname: off, provider: p, priority: 0, disabled: true},
		{nickname: weak, provider: p, proficiency: low}, {nickname: judge, provider: p, mode: review}`, "").Members
	for want, need := range map[string]Need{
		"=one two last.":                     {},
		"=two.":                              {Proficiency: config.High, Capabilities: []string{"WEB"}},
		"=judge.":                            {Mode: config.Review},
		"=last.":                             {Member: "Last"},
		"off is disabled":                    {Member: "off"},
		"sam is a human":                     {Member: "sam"},
		"judge lacks the mode edit":          {Member: "judge"},
		"weak has proficiency low":           {Member: "weak"},
		`no member "x"`:                      {Member: "x"},
		"two lacks the capability \"gpu\"\n": {Capabilities: []string{"web", "gpu"}},
	} {
		fitting, err := Fitting(members, need)
		var names []string
		for _, m := range fitting {
			names = append(names, m.Nickname)
		}
		got := "=" + strings.Join(names, " ") + "."
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%+v: got %q, want %q", need, got, want)
		}
	}
	if _, err := Fitting(nil, Need{}); err == nil || !strings.Contains(err.Error(), "git sdj init") {
		t.Errorf("without members: %v", err)
	}
}

// CFG-001
func TestArgv(t *testing.T) {
	const claude = "claude -p --output-format stream-json --verbose "
	for _, c := range []struct {
		member, defaults string
		phase            Phase
		want             string
	}{
		{"provider: p", `providers: {p: {command_template: "x {a} {b} --c={c} {task} {worktree} {{task}}", command_params: {
			by_mode: {edit: {a: mode, b: mode, c: mode}}, by_proficiency: {normal: {b: prof, c: prof}},
			by_nickname: {M: {c: "two words; {task}"}}}}}`, PhaseEdit, "x mode prof '--c=two words; {task}' t '/w t' '{task}'"},
		{`command: [sh, -c, "awk '{print}' ${task}", "{mode}"]`, "", PhaseReport, `sh -c 'awk '\''{print}'\'' ${task}' review`},
		{"provider: claude", "providers: {claude: {command_template: claude -p}}", PhaseEdit, "claude -p"},
		{"provider: claude, mode: review", "providers: {claude: {command_params: {by_mode: {review: {model: big}}}}}", PhaseReview,
			claude + "--model big --permission-mode dontAsk --tools Read,Grep,Glob"},
		{"provider: claude", `verify: [go test ./..., [x, "a) Bash (b"]]`, PhaseEdit,
			claude + `--permission-mode acceptEdits --allowedTools 'Bash(go test *)' 'Bash(x '\''a*)' 'Bash(git status *)' ` +
				`'Bash(git diff *)' 'Bash(git log *)' 'Bash(git show *)' 'Bash(git blame *)' 'Bash(git ls-files *)'`},
	} {
		cfg := load(t, "{nickname: m, "+c.member+"}", c.defaults)
		launch, err := NewLaunch(cfg, Job{Member: cfg.Members[0], Phase: c.phase, Task: "t", Worktree: "/w t"})
		if got := launch.Argv.String(); err != nil || got != c.want || Validate(cfg) != nil {
			t.Errorf("got %s (%v, %v)\nwant %s", got, err, Validate(cfg), c.want)
		}
	}
}

func TestScriptComesFromTheUsersCheckout(t *testing.T) {
	cfg := load(t, "{nickname: m, command: ./agent.sh}", "")
	launch, err := NewLaunch(cfg, Job{Member: cfg.Members[0], Phase: PhaseEdit, Project: "p", Task: "t", Worktree: "/w", Attempt: 2})
	env := []string{"SDJ_PROJECT=p", "SDJ_TASK=t", "SDJ_MEMBER=m", "SDJ_ATTEMPT=2", "SDJ_PHASE=edit", "PWD=/w"}
	if err != nil || launch.Program != filepath.Join(cfg.Root, "agent.sh") || !slices.Equal(launch.Env, env) {
		t.Errorf("got %+v, %v", launch, err)
	}
}

// CFG-001, SEC-001
func TestValidate(t *testing.T) {
	const bypass = "providers: {p: {command_template: x --dangerously-skip-permissions}}\n" +
		"exceptions: [{rule: SEC-001, member: m, approved_by: sam, reason: r, expires: "
	for defaults, want := range map[string]string{
		"": "has no command_template",
		"providers: {p: {command_template: 'x {tsak}'}}":                                           "did you mean {task}",
		"providers: {p: {command_template: x, command_params: {by_mode: {review: {task: a}}}}}":    "redefines",
		"providers: {p: {command_template: 'x {a}', command_params: {by_mode: {review: {a: b}}}}}": "no value for member m",
		bypass + "2001-01-01}]": "SEC-001",
		bypass + "2999-01-01}]": "",
	} {
		err := Validate(load(t, "{nickname: m, provider: p}", defaults))
		if (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %q", defaults, err, want)
		}
	}
}
