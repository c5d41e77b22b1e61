package live

import (
	"bufio"
	"context"
	"encoding/json"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sdj/cmd/internal/hint"
	"sdj/cmd/internal/runner"
	"sdj/gitcore"
)

const pollEvery = 400 * time.Millisecond

// Follow hands over what the repository's runners record, a batch at a time,
// until none is left. The first batch is the past.
func Follow(ctx context.Context, repo *gitcore.Repo, take func([]Event) error) error {
	open := map[string]*follower{}
	defer func() {
		for _, f := range open {
			f.file.Close()
		}
	}()
	for past := true; ; past = false {
		for _, path := range journals(repo) {
			if open[path] == nil {
				if f := follow(path); f != nil {
					open[path] = f
				}
			}
		}
		var batch []Event
		for _, path := range slices.Sorted(maps.Keys(open)) {
			f := open[path]
			if batch = append(batch, f.read(past)...); f.ended {
				f.file.Close()
				delete(open, path)
			}
		}
		if err := take(batch); err != nil || len(open) == 0 {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(pollEvery):
		}
	}
}

type follower struct {
	Source
	file    *os.File
	lines   *bufio.Reader
	partial []byte
	ended   bool
}

// follow returns nil unless the journal's runner is alive and at work.
func follow(path string) *follower {
	file, err := os.Open(path)
	if err != nil {
		return nil
	}
	if !held(file) {
		file.Close()
		return nil
	}
	source := Source{Project: filepath.Base(filepath.Dir(path)), Run: strings.TrimSuffix(filepath.Base(path), journalSuffix)}
	return &follower{Source: source, file: file, lines: bufio.NewReader(file)}
}

func (f *follower) read(past bool) (batch []Event) {
	alive := held(f.file) // asked first, so that its last words are read
	for !f.ended {
		piece, err := f.lines.ReadBytes('\n')
		if f.partial = append(f.partial, piece...); err != nil {
			break
		}
		var record Record
		if json.Unmarshal(f.partial, &record) == nil {
			batch, f.ended = append(batch, Event{f.Source, record, past}), record.End
		}
		f.partial = f.partial[:0]
	}
	if alive || f.ended {
		return batch
	}
	f.ended = true
	killed := runner.Progress{
		Time: time.Now().UTC(), Phase: runner.PhaseError,
		Text: hint.Message(f.Project, "a runner was killed; its work is kept, and `git sdj run` continues it"),
	}
	return append(batch, Event{Source: f.Source, Record: Record{Progress: &killed}}, Event{Source: f.Source, Record: Record{End: true}})
}

// Current reduces the past to what still holds: the latest event of each task
// under way, and of each run that waits.
func Current(past []Event) (current []Event) {
	var b board
	for _, e := range past {
		b.apply(e)
	}
	for _, r := range b.runs {
		for _, t := range r.tasks {
			current = append(current, Event{Source: r.Source, Record: Record{Progress: &t.Progress}})
		}
		if r.wait != nil {
			current = append(current, Event{Source: r.Source, Record: Record{Progress: r.wait}})
		}
	}
	return current
}
