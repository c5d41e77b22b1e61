// Package importer reads tasks from files. The graph that they form is checked
// by the ledger, which knows the tasks that exist already.
package importer

import (
	"io"
	"os"
	"strings"

	"sdj/cmd/internal/textfile"
	"sdj/events"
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

// Read returns the tasks in the file at path, or in stdin if path is "-".
func Read(path string, stdin io.Reader) ([]events.Draft, error) {
	src, err := open(path, stdin)
	if err != nil {
		return nil, err
	}
	for _, f := range formats() {
		if strings.TrimSpace(src.text) != "" && f.matches(src) {
			return f.read(src)
		}
	}
	return nil, noTasks(src)
}

func open(path string, stdin io.Reader) (src source, err error) {
	if path == "-" {
		src.name = "standard input"
		src.text, err = textfile.Read(stdin, src.name, limitMiB)
		return src, err
	}
	at := textfile.Pos{File: path}
	if info, err := os.Stat(path); os.IsNotExist(err) {
		return src, at.Errorf("no such file; name a YAML or JSON file of tasks, or - for standard input")
	} else if err == nil && info.IsDir() {
		return src, at.Errorf("this is a directory; name a YAML or JSON file of tasks")
	}
	src.name = path
	src.text, err = textfile.ReadFile(path, path, limitMiB)
	return src, err
}

func noTasks(src source) error {
	return textfile.Pos{File: src.name}.Errorf("holds no tasks; list them like this: tasks: [{title: Add a health check}]")
}
