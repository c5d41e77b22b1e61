package cli

import (
	"context"
	"errors"
	"math"
	"os"
	"os/signal"
	"syscall"

	"sdj/cmd/internal/config"
	"sdj/cmd/internal/live"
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

// Config reads the configuration of the user's checkout.
func (a *App) Config() (*config.Config, error) {
	root, err := a.UserCheckout()
	if err != nil {
		return nil, err
	}
	return config.Load(root)
}

// Runner completes options with the repository, its ledger and its configuration.
func (a *App) Runner(options runner.Options) (_ *runner.Runner, err error) {
	if err := a.leaveTaskWorktree(); err != nil {
		return nil, err
	}
	if options.Config, err = a.Config(); err != nil {
		return nil, err
	}
	if options.Ledger, err = a.Ledger(); err != nil {
		return nil, err
	}
	if options.By, err = a.Actor(); err != nil {
		return nil, err
	}
	options.Repo = a.repo
	if options.Progress == nil {
		options.Progress = func(p runner.Progress) { view.Progress(a.Stderr, p) }
	}
	return runner.New(options)
}

// leaveTaskWorktree moves to the user's checkout, since a landing takes the
// task's worktree away and nothing there is to be trusted.
func (a *App) leaveTaskWorktree() error {
	root, err := a.UserCheckout()
	if err != nil || root == a.repo.Root || a.repo.Root == "" {
		return err
	}
	a.close()
	a.repo, a.ledger = nil, nil
	return errors.Join(os.Unsetenv("GIT_DIR"), os.Unsetenv("GIT_WORK_TREE"), os.Chdir(root))
}

func (a *App) showProgress(p runner.Progress) {
	if a.JSON {
		_ = newEncoder(a.Stdout).Encode(p) // a reader that has gone away does not stop the work
	}
	if !a.JSON || p.Phase == runner.PhaseBlocked || p.Phase == runner.PhaseNotice {
		view.Progress(a.Stderr, p)
	}
}

// showRun has a run's progress shown here and kept for `watch`, until end is called.
func (a *App) showRun(r *runner.Runner) (end func()) {
	journal := live.NewJournal(r.Repo, a.Project, r.ID())
	r.Detail = func(d runner.Detail) { journal.Write(live.Record{Detail: &d}) }
	r.Progress = func(p runner.Progress) {
		journal.Write(live.Record{Progress: &p})
		a.showProgress(p)
	}
	// A pager or a filter on standard output would fight the view for the screen.
	if a.JSON || !live.CanDraw(a.Stdout) || !live.CanDraw(a.Stderr) {
		return journal.Close
	}
	display := live.NewDisplay(a.Stderr, r.Repo, r.Ledger, a.Masker().Mask)
	show := func(record live.Record) {
		journal.Write(record)
		display.Add(live.Event{Source: journal.Source, Record: record})
	}
	r.Detail = func(d runner.Detail) { show(live.Record{Detail: &d}) }
	r.Progress = func(p runner.Progress) { show(live.Record{Progress: &p}) }
	return func() {
		journal.Close()
		display.Close()
	}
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
		app.showSummary(summary)
	}
	if err == nil && len(summary.Blocked)+len(summary.Unfinished)+len(summary.HeldUp) > 0 {
		err = errTasksBlocked
	}
	return unlessInterrupted(ctx, err)
}

func unlessInterrupted(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return errInterrupted
	}
	return err
}

func (a *App) showSummary(summary runner.Summary) {
	if !a.JSON {
		view.Summary(a.Stdout, summary)
		return
	}
	_ = newEncoder(a.Stdout).Encode(struct {
		Type string `json:"type"`
		runner.Summary
	}{"summary", summary})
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
