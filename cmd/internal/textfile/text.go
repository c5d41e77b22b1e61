// Package textfile turns a file that a person wrote into text, and YAML or JSON
// text into structs. Every error is an input error that names file and line.
package textfile

import (
	"fmt"
	"io"
	"os"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"sdj/gitcore"
)

// Pos is a place in a file. Decode fills a struct's field of this type.
type Pos struct {
	File string
	Line int
}

func (p Pos) String() string {
	if p.Line == 0 {
		return p.File
	}
	return fmt.Sprintf("%s:%d", p.File, p.Line)
}

// Errorf is an input error at this place.
func (p Pos) Errorf(format string, args ...any) error {
	return gitcore.Invalid("%s: %w", p, fmt.Errorf(format, args...))
}

// ReadFile is Read for the file at path, which errors call name. A missing file
// matches fs.ErrNotExist.
func ReadFile(path, name string, limitMiB int) (string, error) {
	f, err := os.Open(path)
	if err != nil {
		return "", gitcore.Invalid("%w", err)
	}
	defer f.Close()
	return Read(f, name, limitMiB)
}

// Read returns UTF-8 text with \n line ends and no byte order mark.
func Read(r io.Reader, name string, limitMiB int) (string, error) {
	at := Pos{File: name}
	raw, err := io.ReadAll(io.LimitReader(r, int64(limitMiB)<<20+1))
	if err != nil {
		return "", at.Errorf("%w", err)
	}
	if len(raw) > limitMiB<<20 {
		return "", at.Errorf("larger than the limit of %d MiB; check that it is the right file, or split it", limitMiB)
	}
	decoded, _, err := transform.Bytes(unicode.BOMOverride(encoding.UTF8Validator), raw)
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(decoded))
	if readable, _, binary := strings.Cut(text, "\x00"); binary || err != nil {
		at.Line = 1 + strings.Count(readable, "\n")
		return "", at.Errorf("not UTF-8 text; save the file as UTF-8")
	}
	return text, nil
}
