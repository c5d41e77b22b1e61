package cli

import (
	"context"
	"strings"

	"sdj/cmd/internal/runner"
	"sdj/cmd/internal/view"
	"sdj/events"
	"sdj/gitcore"
)

type runCmd struct {
	IDs      []string `arg:"" optional:"" name:"id" help:"Run only these tasks and what they need."`
	Message  *string  `short:"m" placeholder:"PROMPT" help:"Add a task from this prompt, and run it."`
	Parallel *int     `placeholder:"N" help:"How many tasks to work on at once. Default: as configured, or 4."`
	InPlace  bool     `help:"Run one task's agent in this checkout."`
	DryRun   bool     `help:"Print the order, the members and their commands, and change nothing."`
	AgentFlags
}

func (*runCmd) Help() string {
	return `Runs what is ready or becomes ready, and continues what an earlier run left. Exits with 4 if tasks are blocked at the end.

Examples:

	git sdj run
	git sdj run api docs --parallel 2
	git sdj run -m "Fix the flaky login test"
	git sdj run --dry-run`
}

func (c *runCmd) Run(app *App) error {
	options := c.options()
	options.InPlace, app.KeepCache = c.InPlace, c.DryRun
	if c.Parallel != nil {
		if options.Parallel = *c.Parallel; options.Parallel < 1 {
			return gitcore.Invalid("--parallel must be 1 or more")
		}
	}
	if c.InPlace {
		options.Parallel = 1
	}
	if c.DryRun {
		return c.preview(app, options)
	}
	return drive(app, options, func(ctx context.Context, r *runner.Runner) (runner.Summary, error) {
		if c.Message != nil {
			if err := c.addPrompt(app, r); err != nil {
				return runner.Summary{}, err
			}
		}
		return r.Run(ctx, c.IDs)
	})
}

func (c *runCmd) preview(app *App, options runner.Options) error {
	r, err := app.Runner(options)
	if err != nil {
		return err
	}
	if _, err := r.DefaultTarget(); err != nil {
		return err
	}
	steps := []runner.Step{}
	if c.Message != nil {
		_, step, err := c.prompt(r)
		if err != nil {
			return err
		}
		steps = append(steps, step)
	}
	if c.Message == nil || len(c.IDs) > 0 {
		known, err := r.Preview(c.IDs)
		if err != nil {
			return err
		}
		steps = append(steps, known...)
	}
	return outputList(app, steps, view.Steps)
}

// prompt makes a task of -m, and finds what would keep it from starting.
func (c *runCmd) prompt(r *runner.Runner) (events.Task, runner.Step, error) {
	prompt := strings.TrimSpace(*c.Message)
	if prompt == "" {
		return events.Task{}, runner.Step{}, gitcore.Invalid("-m is empty; say what is to be done")
	}
	firstLine, _, _ := strings.Cut(prompt, "\n")
	task := events.NewTask(view.Clip(firstLine, 100))
	if task.Title != prompt {
		task.Body = prompt
	}
	unnamed := task
	unnamed.ID = "new"
	step, err := r.Step(unnamed)
	return task, step, err
}

func (c *runCmd) addPrompt(app *App, r *runner.Runner) error {
	task, _, err := c.prompt(r)
	if err != nil {
		return err
	}
	if _, err := r.DefaultTarget(); err != nil {
		return err
	}
	if len(c.IDs) > 0 {
		if _, err := r.Preview(c.IDs); err != nil {
			return err
		}
	}
	var id string
	err = app.Update(func(tx *events.Tx) (err error) {
		id, err = tx.Add(task)
		return err
	})
	c.IDs = append(c.IDs, id)
	return err
}
