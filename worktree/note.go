package worktree

import (
	"bytes"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"sdj/gitcore"
)

// A note is a file of JSON lines, of which the last whole one counts. Appending
// is as safe against a crash as replacing the file, and costs the file system far less.

// maxNoteSize is the size past which a note's earlier versions are dropped.
const maxNoteSize = 1 << 20

func notePath(c gitcore.Checkout, name string) string {
	return filepath.Join(c.GitDir, "sdj-"+name+".jsonl")
}

func saveNote(c gitcore.Checkout, name string, note any) error {
	data, err := json.Marshal(note)
	if err != nil {
		return err
	}
	path := notePath(c, name)
	if info, err := os.Stat(path); err == nil && info.Size() > maxNoteSize {
		return gitcore.ReplaceFile(path, data)
	}
	file, err := os.OpenFile(path, os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o666)
	if err != nil {
		return err
	}
	_, err = file.Write(append([]byte{'\n'}, data...)) // the newline ends what a full disk cut short
	return errors.Join(err, file.Close())
}

func loadNote(c gitcore.Checkout, name string, note any) error {
	data, err := os.ReadFile(notePath(c, name))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, line := range slices.Backward(bytes.Split(data, []byte{'\n'})) {
		if json.Valid(line) {
			return json.Unmarshal(line, note)
		}
	}
	return err
}
