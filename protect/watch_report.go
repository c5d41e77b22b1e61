package protect

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"mvdan.cc/sh/v3/syntax"
)

// Difference describes what changed, with secrets masked.
type Difference struct {
	Subject string   // in the plural
	Changes []string // one line each
	Undo    []string // shell commands, in order
}

func (d *Difference) String() string {
	const indent = "\n  "
	return d.Subject + " changed:" + indent + strings.Join(d.Changes, indent) +
		"\nto undo this, run:" + indent + strings.Join(d.Undo, indent)
}

// A report builds a Difference.
type report struct {
	Difference
	masker    *Masker
	originals string
}

func (r *report) change(name, what string) {
	r.Changes = append(r.Changes, r.masker.Mask(shellLine(name)+": "+what))
}

func (r *report) undo(argv ...string) {
	r.Undo = append(r.Undo, r.masker.Mask(shellLine(argv...)))
}

// restore keeps a copy of a file's original content and adds the commands that
// put it back. A copy that cannot be written must not hide the difference.
func (r *report) restore(name string, content []byte, mode os.FileMode) {
	sum := sha256.Sum256(content)
	saved := filepath.Join(r.originals, fmt.Sprintf("%x-%s", sum[:6], filepath.Base(name)))
	if err := cmp.Or(os.MkdirAll(r.originals, 0o700), renameio.WriteFile(saved, content, 0o600)); err != nil {
		r.change(name, "no copy of the original could be kept: "+err.Error())
		return
	}
	r.makeRoom(name)
	r.undo("install", "-m", fmt.Sprintf("%o", mode.Perm()), saved, name)
}

// makeRoom adds the commands after which a file can be created at name.
func (r *report) makeRoom(name string) {
	if info, err := os.Lstat(name); err == nil && !info.Mode().IsRegular() {
		r.undo("rm", "-rf", name)
	}
	command := shellLine("mkdir", "-p", filepath.Dir(name))
	if info, err := os.Lstat(filepath.Dir(name)); (err != nil || !info.IsDir()) && !slices.Contains(r.Undo, command) {
		r.Undo = append(r.Undo, command)
	}
}

// shellLine also escapes control characters, which keeps them from the terminal.
func shellLine(argv ...string) string {
	words := make([]string, len(argv))
	for i, word := range argv {
		words[i], _ = syntax.Quote(word, syntax.LangBash) // fails only on NUL, which no path or setting holds
	}
	return strings.Join(words, " ")
}
