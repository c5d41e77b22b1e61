// Package transcript keeps what a task's agents and checks printed, in one
// local file for each task. Transcripts never leave the machine.
package transcript

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"sdj/gitcore"
)

// sectionMark starts the line that holds a Section: the ASCII record separator.
const sectionMark = 0x1e

// Section heads the output of one command.
type Section struct {
	Time     time.Time `json:"ts"`
	Attempt  int       `json:"attempt,omitempty"`
	Phase    string    `json:"phase"`
	Member   string    `json:"member,omitempty"`
	Provider string    `json:"provider,omitempty"` // whose output format follows
	Command  string    `json:"command,omitempty"`
}

// Name is a task's transcript, relative to sdj/ in the Git directory.
func Name(project, id string) string {
	return filepath.Join("logs", project, strings.ToLower(id)+".log")
}

// Append starts a section and returns the file for its output.
func Append(repo *gitcore.Repo, name string, section Section) (*os.File, error) {
	path := repo.StateDir(name)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return nil, err
	}
	header, err := json.Marshal(section)
	if err != nil {
		return nil, err
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o600)
	if err != nil {
		return nil, err
	}
	// The newline ends whatever the last command left unfinished.
	if _, err := file.WriteString("\n" + string(rune(sectionMark)) + string(header) + "\n"); err != nil {
		return nil, errors.Join(err, file.Close())
	}
	return file, nil
}

// maxLine bounds memory: a longer line is handed over in pieces.
const maxLine = 4 << 20

// Read calls line for each line that is not blank, with the section that it is
// in, and with nil at the start of each section.
func Read(r io.Reader, line func(section Section, text []byte) error) error {
	var section Section
	lines := bufio.NewReaderSize(r, maxLine)
	for {
		text, _, err := lines.ReadLine()
		if errors.Is(err, io.EOF) {
			return nil
		}
		var next Section
		switch {
		case err != nil:
		case len(text) > 0 && text[0] == sectionMark && json.Unmarshal(text[1:], &next) == nil:
			section = next
			err = line(section, nil)
		case len(bytes.TrimSpace(text)) > 0:
			err = line(section, text)
		}
		if err != nil {
			return err
		}
	}
}

// Follow is a reader that, at the end of r, waits for more while busy says
// that more may come.
func Follow(r io.Reader, busy func() bool) io.Reader { return follower{r, busy} }

type follower struct {
	io.Reader
	busy func() bool
}

func (f follower) Read(p []byte) (int, error) {
	for {
		if n, err := f.Reader.Read(p); !errors.Is(err, io.EOF) {
			return n, err
		}
		if !f.busy() {
			return f.Reader.Read(p) // what was written just before the end
		}
		time.Sleep(200 * time.Millisecond)
	}
}

// Tail returns the whole lines at the end of a transcript's last section,
// reading no more than limit bytes.
func Tail(path string, limit int64) ([]byte, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	defer file.Close()
	size, err := file.Seek(0, io.SeekEnd)
	if err != nil {
		return nil, err
	}
	text := make([]byte, min(size, limit))
	if _, err := file.ReadAt(text, size-int64(len(text))); err != nil {
		return nil, err
	}
	// What is cut off is the section's header, or else a line whose start was not read.
	header := bytes.LastIndex(text, []byte{'\n', sectionMark})
	_, text, _ = bytes.Cut(text[header+1:], []byte("\n"))
	return text[:bytes.LastIndexByte(text, '\n')+1], nil
}
