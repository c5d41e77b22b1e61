package cli

import (
	"fmt"
	"io"
	"reflect"

	"sdj/events"
	"sdj/gitcore"
)

type editCmd struct {
	ID    string  `arg:"" help:"The task."`
	Title *string `placeholder:"TEXT" help:"What is to be done, in a line."`
	TaskFlags
}

func (*editCmd) Help() string {
	return `Only what you name changes. A list is replaced as a whole, and '' empties it. The old definition stays in the ledger's history.

Examples:

	git sdj edit api --priority 0 --no-review
	git sdj edit api --needs ''`
}

func (c *editCmd) Run(app *App) error {
	if c.Title == nil && reflect.ValueOf(c.TaskFlags).IsZero() {
		return gitcore.Invalid("nothing to change; name a part, such as --title or --needs (see `git sdj help edit`)")
	}
	if err := c.readBody(app); err != nil {
		return err
	}
	var edited events.Entry
	var changed bool
	err := app.Update(func(tx *events.Tx) error {
		task, err := tx.Task(c.ID)
		if err != nil {
			return err
		}
		override(&task.Title, c.Title)
		if err := c.applyTo(&task); err != nil {
			return err
		}
		if changed, err = tx.Edit(task); err != nil {
			return err
		}
		edited, err = tx.Entry(c.ID)
		return err
	})
	if err != nil {
		return err
	}
	return output(app, edited, func(w io.Writer, e events.Entry) {
		if changed {
			fmt.Fprintln(w, e.ID+": edited")
		} else {
			fmt.Fprintln(w, e.ID+": unchanged")
		}
	})
}
