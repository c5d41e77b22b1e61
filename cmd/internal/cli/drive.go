package cli

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"os/signal"
	"syscall"

	"sdj/cmd/internal/config"
	"sdj/cmd/internal/runner"
	"sdj/cmd/internal/view"
)

// WaitFlags belong to every command that may land work.
type WaitFlags struct {
	NoWait bool   `help:"Do not wait for a limit to reset, for another runner, or for your merge or rebase to end."`
	Remote string `placeholder:"NAME" help:"Share the backlog through this remote: claim there, and land there."`
}

func (f WaitFlags) options() runner.Options {
	return runner.Options{NoWait: f.NoWait, Remote: f.Remote}
}

// AgentFlags belong to every command that starts agents.
type AgentFlags struct {
	Member  string   `placeholder:"NICKNAME" help:"Use this member instead of the first that fits."`
	MaxCost *float64 `placeholder:"USD" help:"Start no more agents once this much has been spent."`
	WaitFlags
}

// Validate is called by kong.
func (f AgentFlags) Validate() error {
	if f.MaxCost != nil && (!(*f.MaxCost > 0) || math.IsInf(*f.MaxCost, 0)) {
		return errors.New("--max-cost must be an amount above 0, such as 20 or 2.50")
	}
	return nil
}

func (f AgentFlags) options() runner.Options {
	options := f.WaitFlags.options()
	options.Member = f.Member
	override(&options.MaxCostUSD, f.MaxCost)
	return options
}

// Runner completes options with the repository, its ledger and its configuration.
func (a *App) Runner(options runner.Options) (_ *runner.Runner, err error) {
	if err := a.leaveTaskWorktree(); err != nil {
		return nil, err
	}
	root, err := a.UserCheckout()
	if err != nil {
		return nil, err
	}
	if err := config.RequireCheckout(a.repo); err != nil {
		return nil, err
	}
	if options.Config, err = config.Load(root); err != nil {
		return nil, err
	}
	if options.Ledger, err = a.Ledger(); err != nil {
		return nil, err
	}
	if options.By, err = a.Actor(); err != nil {
		return nil, err
	}
	options.Repo = a.repo
	options.Progress = func(p runner.Progress) { view.Progress(a.Stderr, p) }
	return runner.New(options)
}

// drive runs work until it ends or a signal ends it, and reports the outcome.
func drive(app *App, options runner.Options, work func(context.Context, *runner.Runner) (runner.Summary, error)) error {
	if err := refuseInAgentRun(); err != nil {
		return err
	}
	r, err := app.Runner(options)
	if err != nil {
		return err
	}
	ctx, stop := interruptible()
	defer stop()
	endShow := app.showRun(r)
	summary, err := work(ctx, r)
	endShow()
	if summary.Run != "" && (err == nil || app.JSON || len(summary.Done)+len(summary.Blocked)+summary.Todo > 0) {
		app.showOutcome(view.NewOutcome(summary, app.Project, options.Remote))
	}
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("%w; the work is kept, and `git sdj run` continues it", errInterrupted)
	case err == nil && len(summary.Blocked)+len(summary.Unfinished)+len(summary.HeldUp) > 0:
		return errTasksBlocked
	}
	return err
}

func unlessInterrupted(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return errInterrupted
	}
	return err
}

// interruptible ends its context at the first signal. Later ones are swallowed,
// since git passes on the Ctrl-C that the terminal has already sent us.
func interruptible() (context.Context, func()) {
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	signal.Notify(make(chan os.Signal, 1), syscall.SIGPIPE) // `run | head` must not end the run
	return signal.NotifyContext(context.Background(), signals...)
}
