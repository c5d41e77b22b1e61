package cli

import (
	"sdj/cmd/internal/runner"
	"sdj/cmd/internal/view"
	"sdj/events"
)

// Move is the arguments of a command that changes a task's state.
type Move struct {
	ID     string `arg:"" help:"The task."`
	Reason string `placeholder:"TEXT" help:"Why, for the log."`
}

func (m Move) event(kind events.Type) events.Event {
	return events.Event{Type: kind, Task: m.ID, Msg: m.Reason}
}

// record appends one event and prints it.
func record(app *App, e events.Event) error {
	return recordWith(app, func(tx *events.Tx) (events.Event, error) { return tx.Append(e) })
}

// withdraw is record for an event that takes a task away from its runner.
func withdraw(app *App, e events.Event) error {
	var past []events.Event
	err := recordWith(app, func(tx *events.Tx) (events.Event, error) {
		entry, err := tx.Entry(e.Task)
		if err != nil {
			return e, err
		}
		if err := runner.CheckWithdrawable(app.repo, app.Project, entry); err != nil {
			return e, err
		}
		if past, err = tx.Events(entry.ID); err != nil {
			return e, err
		}
		return tx.Append(e)
	})
	if url := runner.OpenPullRequest(past); url != "" && err == nil && e.Type != events.EventBlock {
		app.Warn("the task's pull request stays open, and can still be merged; to close it, run `gh pr close %s`", url)
	}
	return err
}

// recordWith is record for a command that has more to check in the transaction.
func recordWith(app *App, write func(*events.Tx) (events.Event, error)) error {
	var stored events.Event
	err := app.Update(func(tx *events.Tx) (err error) {
		stored, err = write(tx)
		return err
	})
	if err != nil {
		return err
	}
	return output(app, stored, view.Recorded)
}
