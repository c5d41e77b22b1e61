package cli

import (
	"context"
	"errors"

	"sdj/cmd/internal/doctor"
	"sdj/cmd/internal/runner"
	"sdj/cmd/internal/view"
)

type doctorCmd struct {
	Rehearse bool `help:"Also take a small change through setup, verify, the commit hooks and a merge, without an agent."`
}

func (*doctorCmd) Help() string {
	return `Checks Git, the configuration, each agent CLI, the sandbox and the hooks. It spends no token, and moves neither the target nor the ledger. Exits with 1 if anything fails.

Examples:

	git sdj doctor
	git sdj doctor --rehearse`
}

func (c *doctorCmd) Run(app *App) error {
	app.KeepCache = true
	if err := app.leaveTaskWorktree(); err != nil {
		return err
	}
	root, err := app.UserCheckout()
	if err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	report := doctor.Report{Checks: doctor.Examine(ctx, doctor.Options{Repo: app.repo, Root: root, Project: app.Project, Ledger: app.Ledger})}
	if c.Rehearse && ctx.Err() == nil {
		report.Rehearsal = doctor.Rehearsal(rehearse(ctx, app))
	}
	if ctx.Err() != nil {
		return errInterrupted
	}
	report.Prepare(app.Project, app.Masker().Mask)
	if err := output(app, report, inProject(app, view.Doctor)); err != nil || report.Count(doctor.Failure) == 0 {
		return err
	}
	return errors.New("not ready to run; mend each failure, and check again")
}

func rehearse(ctx context.Context, app *App) ([]runner.Rehearsed, error) {
	if err := refuseInAgentRun(); err != nil {
		return nil, err
	}
	r, err := app.Runner(runner.Options{})
	if err != nil {
		return nil, err
	}
	return r.Rehearse(ctx)
}
