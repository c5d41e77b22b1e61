package cli

import (
	"fmt"
	"io"

	"sdj/events"
)

type addCmd struct {
	Title string  `arg:"" help:"What is to be done, in a line."`
	ID    *string `name:"id" placeholder:"ID" help:"The task's id. Default: a generated one."`
	TaskFlags
}

func (*addCmd) Help() string {
	return `Examples:

	git sdj add "Create the users table" --id schema
	git sdj add "Add /health" --needs schema --path 'server/**' --estimate 45m`
}

func (c *addCmd) Run(app *App) error {
	task, err := c.task(app)
	if err != nil {
		return err
	}
	var added events.Entry
	err = app.Update(func(tx *events.Tx) (err error) {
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
	task := events.NewTask(c.Title)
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
