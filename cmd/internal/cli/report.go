package cli

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/google/renameio/v2"

	"sdj/cmd/internal/report"
	"sdj/cmd/internal/view"
	"sdj/events"
	"sdj/gitcore"
)

type reportCmd struct {
	Since    string `placeholder:"WHEN" help:"A duration (12h, 3d), a date (2027-01-04), a time (22:00) or both. Default: the start of the last run."`
	Markdown bool   `xor:"format" help:"Print Markdown."`
	HTML     string `xor:"format" name:"html" placeholder:"FILE" help:"Write one self-contained page, with graph, timeline and diffs; - prints it."`
}

func (*reportCmd) Help() string {
	return `What landed, what is blocked and why, what agents handed off, and what it cost. Runs that overlapped count as one.

Examples:

	git sdj report
	git sdj report --since 7d --markdown
	git sdj report --html night.html`
}

func (c *reportCmd) Run(app *App) (err error) {
	if app.JSON && (c.Markdown || c.HTML == "-") {
		return gitcore.Invalid("--json is a format of its own; give it without --markdown or --html -")
	}
	options := report.Options{Project: app.Project, Now: time.Now(), Mask: app.Masker().Mask}
	if c.Since != "" {
		if options.Since, err = report.ParseSince(c.Since, options.Now); err != nil {
			return err
		}
	}
	r, err := find(app, func(s *events.State) (*report.Report, error) { return report.Gather(s, options) })
	switch {
	case err != nil:
		return err
	case c.Markdown:
		return output(app, r, report.Markdown)
	case c.HTML == "-":
		return output(app, r, func(w io.Writer, r *report.Report) { report.HTML(w, r, app.changes()) })
	case c.HTML != "":
		return c.savePage(app, r)
	}
	return output(app, r, report.Text)
}

func (c *reportCmd) savePage(app *App, r *report.Report) error {
	name := c.HTML
	if info, err := os.Stat(name); err == nil && !info.Mode().IsRegular() {
		return gitcore.Invalid("--html: %s is not a regular file; name a file, or - for standard output", name)
	}
	if target, err := filepath.EvalSymlinks(name); err == nil {
		name = target
	}
	dir := filepath.Dir(name)
	if _, err := os.Stat(dir); err != nil {
		return gitcore.Invalid("--html: %w; create the directory, or name another file", err)
	}
	var page bytes.Buffer
	report.HTML(&page, r, app.changes())
	if err := renameio.WriteFile(name, page.Bytes(), 0o666, renameio.WithTempDir(dir)); err != nil {
		return fmt.Errorf("write %s: %w", c.HTML, err)
	}
	return output(app, r, func(w io.Writer, _ *report.Report) { fmt.Fprintf(w, "Wrote %s\n", view.Line(c.HTML)) })
}
