package runner

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"

	"sdj/cmd/internal/agent"
	"sdj/cmd/internal/limit"
	"sdj/events"
	"sdj/protect/confine"
	"sdj/worktree"
)

// runAgent starts a member's CLI with a plan and reads what it prints. The
// Outcome is valid whatever the error, which is execute's.
func (c caller) runAgent(ctx context.Context, job agent.Job, plan string) (agent.Outcome, error) {
	temp, err := c.sandbox.NewTemp()
	if err != nil {
		return agent.Outcome{}, err
	}
	defer confine.Discard(temp)
	job.Temp = temp.Name()
	launch, err := c.launch(job)
	if err != nil {
		return agent.Outcome{}, err
	}
	if job.Phase == agent.PhaseEdit {
		launch.Env = append(launch.Env, gateEnv(c.gate, job.Paths)...)
	}
	c.member = job.Member.Nickname
	c.detail(Detail{Task: c.task, Provider: job.Member.Provider})
	output := agent.NewOutput(job.Member.Provider, c.Config.Providers[job.Member.Provider].RateLimitDetection)
	exit, err := c.execute(ctx, process{
		phase: Phase(job.Phase), site: worktree.Site{Dir: job.Worktree}, argv: append([]string{launch.Program}, launch.Argv[1:]...),
		env: launch.Env, stdin: plan, provider: job.Member.Provider, stdout: output.Stdout, stderr: output.Stderr,
		temp: temp, ownSandbox: launch.OwnSandbox, over: output.Over(),
	})
	output.ReadUsage(usageIn(launch.UsageFile))
	return output.Outcome(exit, limit.Now()), err
}

// usageIn reads only a small regular file, since the agent could put anything there.
func usageIn(name string) (content []byte) {
	const limit = 4 << 20
	if info, err := os.Lstat(name); err == nil && info.Mode().IsRegular() && info.Size() <= limit {
		content, _ = os.ReadFile(name) // the usage is then unknown
	}
	return content
}

// launch builds a job's command, and writes the files that it names.
func (r *Runner) launch(job agent.Job) (agent.Launch, error) {
	launch, err := agent.NewLaunch(r.Config, job)
	if launch.OwnSandbox { // only now, since this creates the caches
		job.Writable = r.sandbox.CommonDirs()
		launch, err = agent.NewLaunch(r.Config, job)
	}
	if err != nil {
		return launch, err
	}
	if err := launch.Guard(job, r.Config.Root); err != nil {
		return launch, stop(events.BlockAgentFailed, "HOOK-002: cannot switch the guard on for %s: %v", job.Member.Nickname, err)
	}
	for name, content := range launch.Files {
		err = cmp.Or(err, os.MkdirAll(filepath.Dir(name), 0o700), os.WriteFile(name, []byte(content), 0o600))
	}
	for name, target := range launch.Links {
		err = cmp.Or(err, os.Symlink(target, name))
	}
	if err != nil {
		return launch, fmt.Errorf("prepare the start of %s: %w", job.Member.Nickname, err)
	}
	return launch, nil
}
