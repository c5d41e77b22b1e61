package cli

import (
	"bufio"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"time"

	"sdj/cmd/internal/runner"
	"sdj/cmd/internal/transcript"
	"sdj/cmd/internal/view"
	"sdj/gitcore"
)

type logsCmd struct {
	ID     string `arg:"" help:"The task."`
	Follow bool   `short:"f" help:"Keep printing while a runner works on the task."`
	Raw    bool   `help:"Show an agent's lines as it printed them, not as steps."`
}

func (*logsCmd) Help() string {
	return `Transcripts are kept on the machine that ran the task, with secrets masked.

Example:

	git sdj logs api -f`
}

func (c *logsCmd) Run(app *App) error {
	entry, err := app.Entry(c.ID)
	if err != nil {
		return err
	}
	busy := func() bool { return c.Follow && runner.Busy(app.repo, app.Project, entry.ID) }
	path := app.repo.StateDir(transcript.Name(app.Project, entry.ID))
	for !gitcore.Exists(path) && busy() {
		time.Sleep(100 * time.Millisecond)
	}
	file, err := os.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		app.Warn("%s has no transcript on this machine; it is %s", entry.ID, entry.State)
		return nil
	} else if err != nil {
		return err
	}
	defer file.Close()

	out := bufio.NewWriter(app.Stdout)
	source := transcript.Follow(file, func() bool { return out.Flush() == nil && busy() })
	printer := view.Transcript{Out: out, Raw: c.Raw, Mask: app.Masker().Mask}
	if app.JSON {
		printer.JSON = app.encoder(out)
	}
	return cmp.Or(printer.Print(source), out.Flush())
}
