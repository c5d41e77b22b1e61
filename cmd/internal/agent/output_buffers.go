package agent

import (
	"bytes"
	"io"
	"strings"
	"sync"
)

// tail keeps the last limit bytes written to it.
type tail struct {
	limit int
	data  []byte
}

func (t *tail) Write(p []byte) (int, error) {
	t.add(p)
	return len(p), nil
}

func (t *tail) add(p []byte) {
	t.data = append(t.data, p[max(0, len(p)-t.limit):]...)
	if len(t.data) > 2*t.limit {
		t.data = append(t.data[:0], t.data[len(t.data)-t.limit:]...)
	}
}

func (t *tail) String() string { return strings.TrimSpace(lastBytes(string(t.data), t.limit)) }

func lastBytes(text string, n int) string {
	return strings.ToValidUTF8(text[max(0, len(text)-n):], "\uFFFD")
}

// lineWriter hands on whole lines, with their line ends.
type lineWriter struct {
	emit    func(line []byte)
	limit   int // a longer line is skipped
	line    []byte
	tooLong bool
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		if w.tooLong = w.tooLong || len(w.line)+len(part) > w.limit; !w.tooLong {
			w.line = append(w.line, part...)
		}
		if part[len(part)-1] == '\n' {
			w.flush()
		}
	}
	return len(p), nil
}

func (w *lineWriter) flush() {
	if !w.tooLong && len(w.line) > 0 {
		w.emit(w.line)
	}
	w.line, w.tooLong = w.line[:0], false
}

// lockedWriter lets two streams feed one reader.
type lockedWriter struct {
	mu *sync.Mutex
	to io.Writer
}

func (w lockedWriter) Write(p []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.to.Write(p)
}
