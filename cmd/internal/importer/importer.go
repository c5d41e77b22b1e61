// Package importer reads tasks from files. The graph that they form is checked
// by the ledger, which knows the tasks that exist already.
package importer

import (
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sdj/cmd/internal/textfile"
	"sdj/events"
	"sdj/gitcore"
)

const limitMiB = 64

// source is one file's text, and the name that errors give it.
type source struct{ name, text string }

// format is one way to write tasks down.
type format struct {
	matches func(source) bool
	read    func(source) ([]events.Draft, error)
}

// formats are tried in order. The native one is last and takes anything, since
// its errors say what a task file looks like.
func formats() []format {
	return []format{
		{matches: func(source) bool { return true }, read: readNative},
	}
}

// Read returns the tasks in the file at path, in the YAML and JSON files of the
// directory at path, or in stdin if path is "-".
func Read(path string, stdin io.Reader) ([]events.Draft, error) {
	if path == "-" {
		const name = "standard input"
		text, err := textfile.Read(stdin, name, limitMiB)
		if err != nil {
			return nil, err
		}
		return parse(source{name, text})
	}
	switch info, err := os.Stat(path); {
	case os.IsNotExist(err):
		return nil, gitcore.Invalid("%s: no such file; name a YAML or JSON file of tasks, or - for standard input", path)
	case err == nil && info.IsDir():
		return readDir(path)
	}
	return readFile(path)
}

func readDir(dir string) (all []events.Draft, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, gitcore.Invalid("%w", err)
	}
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		if entry.IsDir() || name[0] == '.' || !slices.Contains([]string{".yaml", ".yml", ".json"}, filepath.Ext(name)) {
			continue
		}
		drafts, err := readFile(filepath.Join(dir, entry.Name()))
		if err != nil {
			return nil, err
		}
		all = append(all, drafts...)
	}
	if all == nil {
		return nil, gitcore.Invalid("%s: no YAML or JSON file directly in this directory holds tasks; name a file that does", dir)
	}
	return all, nil
}

func readFile(path string) ([]events.Draft, error) {
	text, err := textfile.ReadFile(path, path, limitMiB)
	if err != nil {
		return nil, err
	}
	return parse(source{path, text})
}

func parse(src source) ([]events.Draft, error) {
	for _, f := range formats() {
		if f.matches(src) {
			return f.read(src)
		}
	}
	return nil, noTasks(src)
}

func noTasks(src source) error {
	return textfile.Pos{File: src.name}.Errorf("holds no tasks; list them like this: tasks: [{title: Add a health check}]")
}
