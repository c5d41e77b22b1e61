package cli

import (
	"bufio"
	"cmp"
	"errors"
	"io/fs"
	"os"
	"time"

	"sdj/cmd/internal/agent"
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

type logLine struct {
	transcript.Section
	Text string `json:"text"`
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
	printer := logPrinter{app: app, out: out, raw: c.Raw, steps: agent.NewSteps("")}
	err = transcript.Read(source, printer.read)
	return cmp.Or(err, printer.print(printer.steps.End()), out.Flush())
}

type logPrinter struct {
	app     *App
	out     *bufio.Writer
	raw     bool
	section transcript.Section
	steps   *agent.Steps
}

func (p *logPrinter) read(section transcript.Section, line []byte) error {
	if line != nil {
		return p.print(p.steps.Read(line))
	}
	err := p.print(p.steps.End())
	if p.section = section; !p.raw {
		p.steps = agent.NewSteps(section.Provider)
	}
	if !p.app.JSON {
		view.Section(p.out, section)
	}
	return err
}

func (p *logPrinter) print(steps []string) (err error) {
	for _, step := range steps {
		if step = p.app.Masker().Mask(step); p.app.JSON { // decoding may have revealed an escaped secret
			err = newEncoder(p.out).Encode(logLine{p.section, step})
		} else {
			_, err = p.out.WriteString(view.Text(step) + "\n")
		}
		if err != nil {
			return err
		}
	}
	return nil
}
