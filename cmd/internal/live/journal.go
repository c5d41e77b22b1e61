// Package live shows runs while they last, to the runner's own terminal and to
// any other. Both are fed the same records.
package live

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"

	"golang.org/x/sys/unix"

	"sdj/cmd/internal/runner"
	"sdj/gitcore"
)

// Source is the run that something happened in.
type Source struct {
	Project string `json:"project"`
	Run     string `json:"run"`
}

// Record is one line of a journal, with one field set.
type Record struct {
	Progress *runner.Progress `json:"progress,omitempty"`
	Detail   *runner.Detail   `json:"detail,omitempty"`
	End      bool             `json:"end,omitempty"`
}

// Event is a record as a viewer gets it.
type Event struct {
	Source
	Record
	Past bool // it happened before the viewer came
}

const journalSuffix = ".jsonl"

// Journal is the file through which a run is watched. The runner holds a lock
// on it, which the OS frees however the runner ends.
type Journal struct {
	Source
	path string
	file *os.File // nil if it cannot be written, which must not stop the work
}

// NewJournal starts a run's journal, and removes those of runners that were killed.
func NewJournal(repo *gitcore.Repo, project, run string) *Journal {
	for _, path := range journals(repo) {
		if file, err := os.Open(path); err == nil {
			if !held(file) {
				_ = os.Remove(path) // the next run tries again
			}
			file.Close()
		}
	}
	path := repo.StateDir("live", project, run+journalSuffix)
	file, _ := createHeld(path)
	return &Journal{Source: Source{project, run}, path: path, file: file}
}

// createHeld locks the file before it has its name, so that it never looks abandoned.
func createHeld(path string) (*os.File, error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	file, err := os.CreateTemp(filepath.Dir(path), "new")
	if err != nil {
		return nil, err
	}
	if err = unix.Flock(int(file.Fd()), unix.LOCK_EX|unix.LOCK_NB); err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	return file, nil
}

// Write appends a record.
func (j *Journal) Write(record Record) {
	if j.file != nil {
		_ = json.NewEncoder(j.file).Encode(record) // watchers pass over a broken line
	}
}

// Close ends and removes the journal. Those who have it open read on to its end.
func (j *Journal) Close() {
	if j.file != nil {
		j.Write(Record{End: true})
		_ = os.Remove(j.path) // else the next run does
		j.file.Close()
	}
}

// journals lists those of every project.
func journals(repo *gitcore.Repo) (paths []string) {
	projects, _ := os.ReadDir(repo.StateDir("live")) // missing until the first run
	for _, project := range projects {
		dir := repo.StateDir("live", project.Name())
		files, _ := os.ReadDir(dir)
		for _, file := range files {
			if file.Type().IsRegular() && filepath.Ext(file.Name()) == journalSuffix {
				paths = append(paths, filepath.Join(dir, file.Name()))
			}
		}
	}
	return paths
}

// held asks with a shared lock, so that one watcher does not take another for a runner.
func held(journal *os.File) bool {
	return errors.Is(unix.Flock(int(journal.Fd()), unix.LOCK_SH|unix.LOCK_NB), unix.EWOULDBLOCK)
}
