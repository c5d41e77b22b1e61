// Package importer reads tasks from files, our own and other tools', and writes
// our own. Another tool's backlog is mended until the ledger can take it. The
// native format is strict, and the ledger checks its graph.
package importer

import (
	"cmp"
	"io"
	"os"
	"strings"

	"sdj/cmd/internal/textfile"
	"sdj/events"
	"sdj/gitcore"
)

// The formats that code refers to by name.
const (
	formatNative     = "native"
	formatTaskMaster = "taskmaster"
	formatSpecKit    = "speckit"
	formatBacklog    = "backlog"
)

// Options steer a Read. The zero value goes by the content.
type Options struct {
	Format string
	Tag    string // of Task Master
}

// Result is what a source holds.
type Result struct {
	Format string
	Drafts []events.Draft
	Notes  []string // what was left out or changed on the way
}

// source is one file's text, and the name that errors give it.
type source struct {
	name, text string
	Options
}

func (s source) at(line int) textfile.Pos { return textfile.Pos{File: s.name, Line: line} }

// format is another tool's way to write tasks down.
type format struct {
	name    string
	matches func(text string) bool
	read    func(source, *backlog) error
}

// formats are tried in order. What none matches is native, whose errors say
// what a task file looks like.
func formats() []format {
	return []format{
		{formatTaskMaster, isTaskMaster, readTaskMaster},
		{"github", isGitHub, readGitHub},
		{"beads", isBeads, readBeads},
		{formatBacklog, isBacklogTask, readBacklogTask},
		{formatSpecKit, isSpecKit, readSpecKit},
		{"checklist", isChecklist, readChecklist},
	}
}

// Formats names every format.
func Formats() []string {
	names := []string{formatNative}
	for _, f := range formats() {
		names = append(names, f.name)
	}
	return names
}

// Read returns the tasks in the file or directory at path, or in stdin if path is "-".
func Read(path string, stdin io.Reader, options Options) (result Result, err error) {
	if options.Format != "" {
		if options.Format, err = textfile.OneOf(options.Format, Formats()...); err != nil {
			return result, gitcore.Invalid("--format: %w", err)
		}
	}
	result, err = readPath(path, stdin, options)
	if err == nil && options.Tag != "" && result.Format != formatTaskMaster {
		err = gitcore.Invalid("--tag is for Task Master, and %s is in the %s format; leave it out", path, result.Format)
	}
	return result, err
}

func readPath(path string, stdin io.Reader, options Options) (Result, error) {
	if path == "-" {
		read := tally{name: "standard input"}
		text, err := textfile.Read(stdin, read.name, limitMiB)
		if err = cmp.Or(err, read.add(text)); err != nil {
			return Result{}, err
		}
		return parse(source{read.name, text, options})
	}
	switch info, err := os.Stat(path); {
	case os.IsNotExist(err):
		return Result{}, gitcore.Invalid("%s: no such file; name a file or directory of tasks, or - for standard input", path)
	case err == nil && info.IsDir():
		return readDir(path, options)
	}
	return readFile(path, options, &tally{name: path})
}

func readFile(path string, options Options, read *tally) (Result, error) {
	text, err := read.readFile(path)
	if err != nil {
		return Result{}, err
	}
	return parse(source{path, text, options})
}

func parse(src source) (Result, error) {
	// With more fences, the first and the last may belong to different blocks.
	if strings.Count("\n"+src.text, "\n```") == 2 {
		src.text = textfile.Unfence(src.text)
	}
	for _, f := range formats() {
		if f.name == src.Format || src.Format == "" && f.matches(src.text) {
			return f.parse(src)
		}
	}
	drafts, err := readNative(src)
	return Result{Format: formatNative, Drafts: drafts}, err
}

func (f format) parse(src source) (Result, error) {
	var b backlog
	if err := f.read(src, &b); err != nil {
		return Result{}, err
	}
	if b.overfull() {
		return Result{}, tooManyTasks(src.name)
	}
	if len(b.items) == 0 && !f.matches(src.text) {
		return Result{}, src.at(0).Errorf("holds no tasks in the %s format; check the file, or leave --format out", f.name)
	}
	return b.result(f.name), nil
}
