package install

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"sdj/gitcore"
	"sdj/protect/confine"
)

const maxFileMiB = 4

// open follows links, but not out of the repository: a clone could aim one at any file.
func open(repo *gitcore.Repo, p part) (_ *edit, err error) {
	e := &edit{part: p, file: confine.RealPath(filepath.Join(repo.Root, p.path))}
	if p.owner != "git" && !confine.Contains(confine.RealPath(repo.Root), e.file) {
		return nil, fmt.Errorf("a link leads out of the repository, to %s; replace it with a copy", e.file)
	}
	e.old, err = readFile(e.file)
	return e, err
}

func readFile(name string) ([]byte, error) {
	info, err := os.Stat(name)
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, nil
	case err != nil:
		return nil, err
	case !info.Mode().IsRegular() || info.Size() > maxFileMiB<<20:
		return nil, fmt.Errorf("not a regular file of at most %d MiB; move it away", maxFileMiB)
	}
	return os.ReadFile(name)
}

func writeFile(name string, content []byte) error {
	if content == nil {
		return os.Remove(name)
	}
	if err := os.MkdirAll(filepath.Dir(name), 0o755); err != nil {
		return err
	}
	return renameio.WriteFile(name, content, 0o644, renameio.WithTempDir(filepath.Dir(name))) // an existing file keeps its mode
}

func same(a, b []byte) bool { return (a == nil) == (b == nil) && bytes.Equal(a, b) }

// transform edits the text of a file, and keeps its encoding and byte order mark.
func transform(content []byte, change func(string) (string, error)) ([]byte, error) {
	code := encodingOf(content)
	text, err := code.NewDecoder().String(string(content))
	if err != nil || strings.Contains(text, "\x00") {
		return nil, errors.New("not UTF-8 text; save the file as UTF-8")
	}
	changed, err := change(text)
	if err != nil || changed == text {
		return content, err
	}
	if changed == "" {
		return nil, nil
	}
	return code.NewEncoder().Bytes([]byte(changed))
}

func encodingOf(content []byte) encoding.Encoding {
	switch {
	case bytes.HasPrefix(content, []byte("\xef\xbb\xbf")):
		return unicode.UTF8BOM
	case bytes.HasPrefix(content, []byte("\xff\xfe")):
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	case bytes.HasPrefix(content, []byte("\xfe\xff")):
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM)
	}
	return encoding.Nop
}

// lineEnd is the one that a text uses.
func lineEnd(text string) string {
	for _, end := range []string{"\r\n", "\n", "\r"} {
		if strings.Contains(text, end) {
			return end
		}
	}
	return "\n"
}

// appendLines adds lines that end in \n, with the text's own line ends.
func appendLines(text, lines string) string {
	end := lineEnd(text)
	if text != "" && !strings.ContainsAny(text[len(text)-1:], "\r\n") {
		text += end
	}
	return text + strings.ReplaceAll(lines, "\n", end)
}

// cutLines undoes appendLines, wherever the lines are now.
func cutLines(text, lines string) string {
	return strings.Replace(text, strings.ReplaceAll(lines, "\n", lineEnd(text)), "", 1)
}

// receipt is a file before and after Install changed it.
type receipt struct{ Before, After []byte }

// receipts, by path, lie in the Git directory. Without them Uninstall still finds our entries.
type receipts map[string]receipt

func receiptsFile(repo *gitcore.Repo) string {
	return filepath.Join(repo.GitDir, "sdj", "hooks-installed.json")
}

func readReceipts(repo *gitcore.Repo) (kept receipts) {
	content, _ := os.ReadFile(receiptsFile(repo))
	if json.Unmarshal(content, &kept) != nil || kept == nil {
		return receipts{}
	}
	return kept
}

func (r receipts) save(repo *gitcore.Repo) error {
	name := receiptsFile(repo)
	if len(r) == 0 {
		return os.RemoveAll(name)
	}
	content, _ := json.Marshal(r) // only bytes
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(name, content, 0o600) // local settings may hold keys
}
