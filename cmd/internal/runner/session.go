package runner

import (
	"context"

	"sdj/cmd/internal/agent"
	"sdj/worktree"
)

// runAgent starts a member's CLI with a plan and reads what it prints. The
// Outcome is valid whatever the error, which is execute's.
func (c caller) runAgent(ctx context.Context, job agent.Job, plan string) (agent.Outcome, error) {
	launch, err := agent.NewLaunch(c.Config, job)
	if err != nil {
		return agent.Outcome{}, err
	}
	c.member = job.Member.Nickname
	output := agent.NewOutput(job.Member.Provider)
	exit, err := c.execute(ctx, process{
		phase: Phase(job.Phase), site: worktree.Site{Dir: job.Worktree}, argv: append([]string{launch.Program}, launch.Argv[1:]...),
		env: launch.Env, stdin: plan, provider: job.Member.Provider, stdout: output.Stdout, stderr: output.Stderr,
	})
	return output.Outcome(exit), err
}
