package cli

import "sdj/events"

type estimateCmd struct {
	ID       string `arg:"" help:"The task."`
	Duration string `arg:"" help:"How long it should take, such as 45m or 1h30m."`
}

func (*estimateCmd) Help() string {
	return `Estimates decide the critical path, and so what starts first.

Example:

	git sdj estimate api 2h`
}

func (c *estimateCmd) Run(app *App) error {
	estimate, err := events.ParseDuration(c.Duration)
	if err != nil {
		return err
	}
	return record(app, events.Event{Type: events.EventEstimate, Task: c.ID, Msg: estimate.String(), Estimate: estimate})
}
