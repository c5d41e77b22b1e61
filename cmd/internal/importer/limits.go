package importer

import (
	"strings"

	"sdj/cmd/internal/textfile"
)

// The limits of one import, over all its files.
const (
	limitMiB = 64
	maxTasks = 250_000 // each takes some kilobytes on its way to the ledger
	// maxMarks bounds memory, which a size does not: a value of two bytes takes a hundred times that once parsed.
	maxMarks = 4_000_000
)

// tally counts what an import has read of the file or directory that it is named after.
type tally struct {
	name         string
	bytes, marks int
}

func (t *tally) readFile(path string) (string, error) {
	text, err := textfile.ReadFile(path, path, limitMiB)
	if err != nil {
		return "", err
	}
	return text, t.add(text)
}

// add counts the marks that start a line or a value. Those inside strings count
// too, since it has to decide before any parsing.
func (t *tally) add(text string) error {
	t.bytes += len(text)
	for _, mark := range []string{",", ":", "[", "{", "\n", "- ", "-\t", "? ", "?\t"} {
		t.marks += strings.Count(text, mark)
	}
	switch {
	case t.bytes > limitMiB<<20:
		return overLimit(t.name, limitMiB, "MiB")
	case t.marks > maxMarks:
		return overLimit(t.name, maxMarks, "lines, commas, colons, brackets and list items")
	}
	return nil
}

func tooManyTasks(name string) error { return overLimit(name, maxTasks, "tasks") }

func overLimit(name string, limit int, unit string) error {
	return textfile.Pos{File: name}.Errorf("holds more than the limit of %d %s; check that it is the right one, or split it and import the parts one by one", limit, unit)
}
