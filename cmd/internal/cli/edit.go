package cli

import (
	"errors"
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
	return `Without flags, your editor opens. Otherwise only what you name changes. A list is replaced as a whole, and '' empties it. The old definition stays in the ledger's history.

Examples:

	git sdj edit api
	git sdj edit api --priority 0 --no-review
	git sdj edit api --needs ''`
}

func (c *editCmd) Run(app *App) error {
	if c.Title == nil && reflect.ValueOf(c.TaskFlags).IsZero() {
		return c.inEditor(app)
	}
	if err := c.readBody(app); err != nil {
		return err
	}
	return c.save(app, func(task *events.Task) error {
		override(&task.Title, c.Title)
		return c.applyTo(task)
	})
}

func (c *editCmd) inEditor(app *App) error {
	before, err := find(app, func(s *events.State) (events.Task, error) { return s.Task(c.ID) })
	if err != nil {
		return err
	}
	err = app.editTask(before, func(typed events.Task) error {
		if typed.ID != before.ID {
			return gitcore.Invalid("a task's id cannot change; put %q back", before.ID)
		}
		return c.save(app, func(task *events.Task) error {
			if taskForm(*task) != taskForm(before) {
				return gitcore.Invalid("%s was changed while your editor was open; edit it again and copy your text over", before.ID)
			}
			*task = typed
			return nil
		})
	})
	if errors.Is(err, errNoEditor) {
		return gitcore.Invalid("nothing to change; name a part, such as --title or --needs (see `git sdj help edit`); %w", err)
	}
	return err
}

func (c *editCmd) save(app *App, change func(*events.Task) error) error {
	var edited events.Entry
	var changed bool
	err := app.Update(func(tx *events.Tx) error {
		task, err := tx.Task(c.ID)
		if err != nil {
			return err
		}
		if err := change(&task); err != nil {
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
