package doctor

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"sdj/cmd/internal/agent"
	"sdj/cmd/internal/config"
	"sdj/cmd/internal/runner"
	"sdj/events"
	"sdj/gitcore"
	"sdj/protect/confine"
)

// cli is a program and the members that start it.
type cli struct {
	program, provider string
	members           []string
}

func (e *exam) members() []Finding {
	if e.membersErr != nil {
		return nil
	}
	if !slices.ContainsFunc(e.config.Members, enabledAgent) {
		next := "add one there, such as {nickname: claude, provider: claude}"
		if !gitcore.Exists(filepath.Join(e.Root, config.MembersFile)) {
			next = "run `git sdj init` to write that file"
		}
		return fail(next, "SEL-001: %s lists no enabled agent", config.MembersFile)
	}
	clis := e.clis()
	found := make([][]Finding, len(clis))
	var all sync.WaitGroup
	for i, c := range clis {
		all.Go(func() { found[i] = e.tryCLI(c) })
	}
	all.Wait()
	return slices.Concat(found...)
}

func enabledAgent(m config.Member) bool { return m.Type == config.Agent && !m.Disabled }

func (e *exam) clis() (clis []cli) {
	for _, m := range e.config.Members {
		if !enabledAgent(m) {
			continue
		}
		// The config check reports a command that cannot be built.
		launch, _ := agent.NewLaunch(e.config, agent.Job{Member: m, Phase: agent.Phase(m.Modes[0]), Project: e.Project})
		if launch.Program == "" {
			continue
		}
		program, _ := programOf(slices.Concat([]string{launch.Program}, launch.Argv[1:]))
		i := slices.IndexFunc(clis, func(c cli) bool { return c.program == program && c.provider == m.Provider })
		if i < 0 {
			i, clis = len(clis), append(clis, cli{program: program, provider: m.Provider})
		}
		clis[i].members = append(clis[i].members, m.Nickname)
	}
	return clis
}

// tryCLI starts only a known CLI: anybody's script may ignore --version and set to work.
func (e *exam) tryCLI(c cli) []Finding {
	who := strings.Join(c.members, ", ")
	path, err := confine.LookPath(c.program)
	if err != nil {
		return fail("install it, or disable the member in "+config.MembersFile, "%s: %s is not installed or not executable", who, c.program)
	}
	if filepath.Base(path) != c.provider || !slices.Contains(agent.Builtins(), c.provider) {
		return ok("%s: %s is there, and was not started", who, path)
	}
	exit, output, err := e.probe.Run(e.ctx, c.provider, "", path, "--version")
	if problem := describe(exit, err); problem != "" {
		found := fail("try that command yourself; if it works there, see sandbox.writable in "+config.DefaultsFile, "%s: `%s --version` %s", who, path, problem)
		found[0].Output = output
		return found
	}
	version, _, _ := strings.Cut(strings.TrimSpace(output), "\n")
	return append(ok("%s: %s says %q", who, path, version), e.tryLogin(c, path)...)
}

// tryLogin asks only claude: `codex login status` says no even with a working API key.
// A claude too old for the command stops at --json, where it would take bare words for a prompt.
func (e *exam) tryLogin(c cli, path string) []Finding {
	if c.provider != "claude" {
		return nil
	}
	_, output, _ := e.probe.Run(e.ctx, c.provider, "", path, "auth", "status", "--json") // only a clear no counts
	if gjson.Get(output, "loggedIn").Type != gjson.False {
		return nil
	}
	return warn("run `claude auth login`, or set ANTHROPIC_API_KEY", "%s: claude is not logged in", strings.Join(c.members, ", "))
}

// describe says how a probe's command failed, or returns "".
func describe(exit int, err error) string {
	switch {
	case errors.Is(err, context.DeadlineExceeded):
		return fmt.Sprintf("did not end within %s", runner.ProbeTimeout)
	case err != nil:
		return "failed: " + err.Error()
	case exit != 0:
		return fmt.Sprintf("failed with exit status %d", exit)
	}
	return ""
}

// maxMisfits is how many tasks are explained one by one.
const maxMisfits = 5

func (e *exam) tasks() []Finding {
	tasks, err := e.openTasks()
	if err != nil || e.membersErr != nil || e.defaultsErr != nil {
		return nil
	}
	var misfits []error
	for _, task := range tasks {
		if err := e.probe.Fits(task); err != nil {
			misfits = append(misfits, err)
		}
	}
	found := failed(misfits[:min(len(misfits), maxMisfits)]...)
	if len(misfits) > maxMisfits {
		found = append(found, fail("mend those above, and run this again", "%d tasks in all have no member that can start them", len(misfits))...)
	}
	return orElse(found, ok("no open task lacks a fitting member"))
}

// openTasks lists what a run may yet give to an agent.
func (e *exam) openTasks() (tasks []events.Task, err error) {
	ledger, err := e.Ledger()
	if err != nil {
		return nil, err
	}
	err = ledger.View(func(state *events.State) (err error) {
		var ids []string
		for _, entry := range state.Entries(events.Todo, events.Doing, events.Blocked) {
			if !entry.Human && !entry.Milestone && (entry.State == events.Todo || entry.Claim.Run != "") {
				ids = append(ids, entry.ID)
			}
		}
		if len(ids) > 0 {
			tasks, err = state.Tasks(ids...)
		}
		return err
	})
	return tasks, err
}
