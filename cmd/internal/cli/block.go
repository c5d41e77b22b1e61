package cli

import (
	"strings"

	"sdj/events"
	"sdj/gitcore"
)

type blockCmd struct {
	ID     string `arg:"" help:"The task."`
	Reason string `required:"" placeholder:"TEXT" help:"What the task is waiting for."`
}

func (*blockCmd) Help() string {
	return `Example:

	git sdj block api --reason "Waiting for the API key"`
}

func (c *blockCmd) Run(app *App) error {
	if strings.TrimSpace(c.Reason) == "" {
		return gitcore.Invalid("the reason is empty; say with --reason what the task is waiting for")
	}
	block := &events.Block{Reason: events.BlockManual, Detail: c.Reason}
	return withdraw(app, events.Event{Type: events.EventBlock, Task: c.ID, Msg: c.Reason, Block: block})
}
