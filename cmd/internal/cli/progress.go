package cli

import (
	"fmt"

	"sdj/cmd/internal/live"
	"sdj/cmd/internal/runner"
	"sdj/cmd/internal/view"
	"sdj/events"
)

// showRun has a run's progress shown here and kept for `watch`, until end is called.
func (a *App) showRun(r *runner.Runner) (end func()) {
	journal := live.NewJournal(r.Repo, a.Project, r.ID())
	show, end := a.printRecord, journal.Close
	// A pager or a filter on standard output would fight the view for the screen.
	if !a.JSON && live.CanDraw(a.Stdout) && live.CanDraw(a.Stderr) {
		display := live.NewDisplay(a.Stderr, r.Repo, r.Ledger, a.Masker().Mask)
		show = func(record live.Record) { display.Add(live.Event{Source: journal.Source, Record: record}) }
		end = func() { journal.Close(); display.Close() }
	}
	tell := func(record live.Record) { journal.Write(record); show(record) }
	r.Detail = func(d runner.Detail) { tell(live.Record{Detail: &d}) }
	r.Progress = func(p runner.Progress) { tell(live.Record{Progress: &p}) }
	return end
}

// printRecord shows a run's own progress without the live view.
func (a *App) printRecord(record live.Record) {
	p := record.Progress
	if p == nil {
		return
	}
	if a.JSON {
		_ = a.encoder(a.Stdout).Encode(p) // a reader that has gone away does not stop the work
	}
	if !a.JSON || p.Phase == runner.PhaseBlocked || p.Phase == runner.PhaseNotice {
		view.Progress(a.Stderr, *p)
	}
}

func (a *App) showOutcome(outcome view.Outcome) {
	_ = a.View(func(s *events.State) error { outcome.Survey(s); return nil }) // the run has reported a ledger that cannot be read
	if a.JSON {
		_ = a.encoder(a.Stdout).Encode(outcome)
	} else {
		view.Ended(a.Stdout, outcome)
	}
}

// printEvents shows other runs' progress without the live view.
func (a *App) printEvents(batch []live.Event) error {
	if len(batch) > 0 && batch[0].Past {
		batch = live.Current(batch)
	}
	for _, e := range batch {
		if e.Progress == nil {
			continue
		}
		if err := a.printEvent(e.Source, *e.Progress); err != nil {
			return err
		}
	}
	return nil
}

func (a *App) printEvent(source live.Source, p runner.Progress) error {
	if a.JSON {
		return a.encoder(a.Stdout).Encode(struct {
			runner.Progress
			live.Source
		}{p, source})
	}
	p.Task = live.Name(a.Project, source.Project, p.Task)
	_, err := fmt.Fprint(a.Stdout, view.ProgressText(p))
	return err
}
