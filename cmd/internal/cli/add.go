package cli

import (
	"errors"
	"fmt"
	"io"

	"sdj/events"
	"sdj/gitcore"
)

type addCmd struct {
	Title *string `arg:"" optional:"" help:"What is to be done, in a line. Without it, your editor opens."`
	ID    *string `name:"id" placeholder:"ID" help:"The task's id. Default: a generated one."`
	TaskFlags
}

func (*addCmd) Help() string {
	return `Examples:

	git sdj add
	git sdj add "Create the users table" --id schema
	git sdj add "Add /health" --needs schema --path 'server/**' --estimate 45m`
}

func (c *addCmd) Run(app *App) error {
	task, err := c.task(app)
	if err != nil {
		return err
	}
	if c.Title != nil {
		return addTask(app, task)
	}
	err = app.editTask(task, func(typed events.Task) error { return addTask(app, typed) })
	if errors.Is(err, errNoEditor) {
		return gitcore.Invalid("give the task a title, as in `git sdj add \"Fix the build\"`; %w", err)
	}
	return err
}

func addTask(app *App, task events.Task) error {
	var added events.Entry
	err := app.Update(func(tx *events.Tx) (err error) {
		if added.ID, err = tx.Add(task); err == nil && app.JSON {
			added, err = tx.Entry(added.ID)
		}
		return err
	})
	if err != nil {
		return err
	}
	return output(app, added, func(w io.Writer, e events.Entry) { fmt.Fprintln(w, e.ID) })
}

func (c *addCmd) task(app *App) (events.Task, error) {
	task := events.NewTask("")
	override(&task.Title, c.Title)
	if c.ID != nil {
		task.ID = *c.ID
		if err := events.CheckID(task.ID); err != nil {
			return task, err
		}
	}
	if err := c.readBody(app); err != nil {
		return task, err
	}
	err := c.applyTo(&task)
	return task, err
}
