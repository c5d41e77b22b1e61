package agent

import (
	"cmp"
	"maps"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"sdj/cmd/internal/config"
	"sdj/cmd/internal/textfile"
)

// Phase is the part of a task that an agent is started for.
type Phase string

// The phases. All but the first are read-only.
const (
	PhaseEdit   Phase = "edit"
	PhaseReview Phase = "review"
	PhaseReport Phase = "report"
)

// Job is one start of a member.
type Job struct {
	Member    config.Member
	Phase     Phase
	Project   string
	Task      string
	Worktree  string
	Paths     []string // the task's
	Attempt   int      // from 1
	BudgetUSD float64  // what it may still spend, for a CLI that can enforce that; 0: no cap
	// Temp is a private directory, and Writable the others beside the worktree that
	// it may write. Without Temp the command is only for show, with stand-ins for both.
	Temp     string
	Writable []string
}

// Launch is how to start a Job: in its worktree, without a shell, and with the
// plan on standard input.
type Launch struct {
	Argv config.Command
	// Program is Argv[0], but a relative path is taken from the user's checkout,
	// where no agent can have rewritten it.
	Program string
	// Env holds NAME=value entries to add to the scrubbed environment.
	Env []string
	// Files maps paths in Job.Temp to the content that they must have before the start.
	Files map[string]string
	// Links maps paths in Job.Temp to what they must link to.
	Links map[string]string
	// UsageFile is where the CLI leaves its token counts, if not in its output.
	UsageFile string
	// OwnSandbox means that the CLI confines itself, and fails inside another sandbox.
	OwnSandbox bool
	// Exception is the entry that permits a bypass flag in Argv, to be recorded.
	Exception *config.Exception
}

// NewLaunch builds the command for a job (CFG-001).
func NewLaunch(cfg *config.Config, job Job) (Launch, error) {
	launch, err := job.command(cfg)
	if err != nil {
		return Launch{}, err
	}
	if p, _ := builtin(job.Member.Provider); p.complete != nil {
		p.complete(job, &launch)
	}
	launch.Program, launch.Env = launch.Argv[0], append(job.env(), launch.Env...)
	if strings.Contains(launch.Program, "/") && !filepath.IsAbs(launch.Program) {
		launch.Program = filepath.Join(cfg.Root, launch.Program)
	}
	return launch, nil
}

// Guard has the job's CLI call the guard before each tool (HOOK-002). That
// needs no file in the worktree, and no change to the user's settings.
func (l *Launch) Guard(job Job, checkout string) error {
	if p, found := builtin(job.Member.Provider); found {
		return p.guard(job, l, checkout)
	}
	return nil
}

func (l *Launch) addFile(name, content string) string {
	if l.Files == nil {
		l.Files = map[string]string{}
	}
	l.Files[name] = content
	return name
}

// Validate finds every fault that NewLaunch could meet later in a run, for all
// providers and all enabled agents.
func Validate(cfg *config.Config) error {
	for _, name := range slices.Sorted(maps.Keys(cfg.Providers)) {
		if err := checkProvider(cfg, name); err != nil {
			return err
		}
	}
	for _, m := range cfg.Members {
		if m.Type != config.Agent || m.Disabled {
			continue
		}
		for _, mode := range m.Modes {
			job := Job{Member: m, Phase: Phase(mode), Project: "project", Task: "task", Worktree: "/worktree"}
			if _, err := NewLaunch(cfg, job); err != nil {
				return err
			}
		}
	}
	return nil
}

func checkProvider(cfg *config.Config, name string) error {
	p := cfg.Providers[name]
	known := p.CommandParams.All()
	reserved := Job{}.builtinParams()
	for _, param := range slices.Sorted(maps.Keys(reserved)) {
		if _, redefined := known[param]; redefined {
			return p.At.Errorf("CFG-001: provider %s redefines the built-in placeholder {%s}; give the parameter another name", name, param)
		}
	}
	maps.Copy(known, reserved)
	for _, word := range p.CommandTemplate {
		if _, unknown := known.Fill(word); unknown != "" {
			return p.At.Errorf("CFG-001: provider %s uses the unknown placeholder {%s}; define it under command_params, or did you mean {%s}?",
				name, unknown, textfile.Nearest(unknown, slices.Sorted(maps.Keys(known))))
		}
	}
	return nil
}

func (j Job) mode() config.Mode {
	if j.Phase == PhaseEdit {
		return config.Edit
	}
	return config.Review
}

func (j Job) builtinParams() config.Params {
	return config.Params{
		"nickname": j.Member.Nickname, "mode": string(j.mode()), "proficiency": string(j.Member.Proficiency),
		"task": j.Task, "project": j.Project, "worktree": j.Worktree,
	}
}

func (j Job) env() []string {
	return []string{
		"SDJ_PROJECT=" + j.Project, "SDJ_TASK=" + j.Task, "SDJ_MEMBER=" + j.Member.Nickname,
		"SDJ_ATTEMPT=" + strconv.Itoa(j.Attempt), "SDJ_PHASE=" + string(j.Phase),
		"PWD=" + j.Worktree, // some CLIs trust it over the real working directory
	}
}

func (j Job) tempFile(name string) string { return filepath.Join(cmp.Or(j.Temp, "<temp>"), name) }

func (j Job) writable() []string {
	if j.Temp == "" {
		return []string{"<each writable directory>"}
	}
	return j.Writable
}

func (j Job) command(cfg *config.Config) (launch Launch, err error) {
	m, configured := j.Member, cfg.Providers[j.Member.Provider]
	params := configured.CommandParams.For(m, j.mode())
	maps.Copy(params, j.builtinParams())
	template := m.Command
	if template == nil {
		template = configured.CommandTemplate
	}
	if template != nil {
		if launch.Argv, err = j.fill(template, params); err == nil {
			launch.Exception, err = checkBypass(cfg, m, launch.Argv, time.Now())
		}
		return launch, err
	}
	if p, found := builtin(m.Provider); found {
		// Only the model is checked: `deno test --allow-all` among the checks is no bypass.
		launch = p.command(request{j, params["model"], cfg.Verify})
		launch.Exception, err = checkBypass(cfg, m, []string{m.Provider, params["model"]}, time.Now())
		return launch, err
	}
	return launch, m.At.Errorf("CFG-001: provider %q of member %s is not built in (%s) and has no command_template; add one under providers in %s",
		m.Provider, m.Nickname, strings.Join(append(Builtins(), config.CustomProvider), ", "), config.DefaultsFile)
}

// fill works word by word, so no value can add an argument.
func (j Job) fill(template config.Command, params config.Params) ([]string, error) {
	argv := make([]string, len(template))
	for i, word := range template {
		var unknown string
		argv[i], unknown = params.Fill(word)
		// A custom member's inline script has braces of its own.
		inlineScript := j.Member.Command != nil && strings.ContainsAny(word, " \n")
		if unknown != "" && !inlineScript {
			return nil, j.Member.At.Errorf("CFG-001: the placeholder {%s} has no value for member %s (mode %s, proficiency %s); "+
				"set it under providers.%s.command_params in %s, or write {{%[1]s}} for the text itself",
				unknown, j.Member.Nickname, j.mode(), j.Member.Proficiency, j.Member.Provider, config.DefaultsFile)
		}
	}
	return argv, nil
}
