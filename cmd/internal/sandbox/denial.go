package sandbox

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"sync"

	"sdj/cmd/internal/config"
)

// The kernel tells only the process that a write was denied, so its output is all there is to go by.
var deniedWrite = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`(?i)permission denied|operation not permitted|\bEACCES\b|\bEPERM\b|read-?only (?:file system|database)`)
})

// denialContext is how much of a line is quoted on either side of the error.
const denialContext = 200

// Denial notes the first output that reads like a denied write, preferring one that names a path.
type Denial struct {
	mu     sync.Mutex
	recent []byte // a line may come in pieces
	line   string
}

func (d *Denial) Write(p []byte) (int, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.NamesPath() {
		return len(p), nil
	}
	text := append(d.recent, p...)
	for line := range bytes.Lines(text) {
		if !d.NamesPath() && mayBeDenial(line) {
			d.consider(line)
		}
	}
	d.recent = bytes.Clone(text[max(bytes.LastIndexByte(text, '\n')+1, len(text)-denialContext):])
	return len(p), nil
}

// mayBeDenial spares most lines the regular expression, which is far slower.
func mayBeDenial(line []byte) bool {
	for _, part := range []string{"denied", "Denied", "permitted", "EACCES", "EPERM", "only "} {
		if bytes.Contains(line, []byte(part)) {
			return true
		}
	}
	return false
}

func (d *Denial) consider(line []byte) {
	// An agent CLI's events hold a tool's output as a JSON string.
	for part := range strings.Lines(strings.NewReplacer(`\n`, "\n", `":"`, "\n", `","`, "\n").Replace(string(line))) {
		if at := deniedWrite().FindStringIndex(part); at != nil && !d.NamesPath() {
			excerpt := part[max(at[0]-denialContext, 0):min(at[1]+denialContext, len(part))]
			d.line = strings.ToValidUTF8(strings.TrimSpace(excerpt), "")
		}
	}
}

// NamesPath reports whether the denial says what was being written.
func (d *Denial) NamesPath() bool { return strings.Contains(d.line, "/") }

// Advice is "" if no denial was seen.
func (d *Denial) Advice() string {
	if d.line == "" {
		return ""
	}
	return fmt.Sprintf("SEC-001: the sandbox may have denied a write (%q); if it is needed, add its directory to sandbox.writable in %s",
		d.line, config.DefaultsFile)
}
