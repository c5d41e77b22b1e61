package cli

import (
	"context"
	"fmt"
	"time"

	"sdj/cmd/internal/hint"
	"sdj/cmd/internal/live"
	"sdj/cmd/internal/runner"
)

type watchCmd struct{}

func (*watchCmd) Help() string {
	return `Shows every runner of this repository on this machine, and ends when none is left.
Ctrl-C ends only the watching. Without a terminal it prints a line for each event.

Examples:

	git sdj watch
	git sdj watch --json | jq -r 'select(.type == "blocked").task'`
}

func (*watchCmd) Run(app *App) error {
	ctx, stop := interruptible()
	defer stop()
	seen, err := watchRunners(ctx, app)
	if err != nil {
		return unlessInterrupted(ctx, err)
	}
	last := runner.Progress{Time: time.Now().UTC(), Phase: "end", Text: "No runner is at work. Start one with `git sdj run`."}
	if seen {
		last.Text = "No runner is left. `git sdj status` shows where things stand."
	}
	if last.Text = hint.Message(app.Project, last.Text); app.JSON {
		return app.encoder(app.Stdout).Encode(last)
	}
	_, err = fmt.Fprintln(app.Stdout, last.Text)
	return err
}

// watchRunners reports whether there was any.
func watchRunners(ctx context.Context, app *App) (seen bool, err error) {
	ledger, err := app.Ledger()
	if err != nil {
		return false, err
	}
	show := app.printEvents
	if !app.JSON && live.CanDraw(app.Stdout) {
		display := live.NewDisplay(app.Stdout, app.repo, ledger, app.Masker().Mask)
		defer display.Close()
		show = func(batch []live.Event) error { display.Add(batch...); return nil }
	}
	err = live.Follow(ctx, app.repo, func(batch []live.Event) error {
		seen = seen || len(batch) > 0
		return show(batch)
	})
	return seen, err
}
