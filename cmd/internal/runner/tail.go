package runner

import (
	"strings"
	"sync"
)

// A compiler's first error and a test run's last lines both matter.
const (
	keptHead = 2 << 10
	keptTail = 6 << 10
)

// tail keeps the start and the end of what is written to it.
type tail struct {
	mu         sync.Mutex
	head, rest []byte
	cut        bool
}

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	n := min(len(p), keptHead-len(t.head))
	t.head = append(t.head, p[:n]...)
	t.rest = append(t.rest, p[n:]...)
	if extra := len(t.rest) - keptTail; extra > 0 {
		t.rest, t.cut = append(t.rest[:0], t.rest[extra:]...), true
	}
	return len(p), nil
}

func (t *tail) String() string {
	gap := ""
	if t.cut {
		gap = "\n[… cut; `git sdj logs` has all of it …]\n"
	}
	return strings.ToValidUTF8(strings.TrimSpace(string(t.head)+gap+string(t.rest)), "")
}

// abridge shortens text as tail does.
func abridge(text string) string {
	var kept tail
	_, _ = kept.Write([]byte(text))
	return kept.String()
}
