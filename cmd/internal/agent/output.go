package agent

import (
	"bytes"
	"cmp"
	"fmt"
	"io"
	"strings"
)

const (
	maxEvent   = 16 << 20 // a longer line is skipped
	maxMessage = 1 << 20
	maxError   = 4 << 10
)

// Outcome is what a finished agent run came to. Its text is the agent's: mask
// and sanitise it before it is stored or shown.
type Outcome struct {
	Failed  bool   // a non-zero exit, or the CLI's own error event (RET-001)
	Message string // the last message; give it to ParseResult
	Error   string // why it failed
	Limit   *Limit // set when the failure is the provider's
	// OverBudget means that the CLI stopped at Job.BudgetUSD.
	OverBudget bool
	Session    string
	Denied     []string // tool calls that the CLI refused, which may explain a missing change
	Usage      *Usage   // nil when unknown
	CostUSD    *float64 // nil when unknown
}

// Usage counts tokens. Input leaves out what was read from the cache.
type Usage struct {
	Input      int64 `json:"input_tokens"`
	Output     int64 `json:"output_tokens"`
	CacheRead  int64 `json:"cache_read_tokens"`
	CacheWrite int64 `json:"cache_write_tokens"`
}

// Output follows one run's output in bounded memory. The two writers never fail
// and may be used from a goroutine each.
type Output struct {
	Stdout, Stderr io.Writer

	text, errors tail
	lines        lineWriter
	events       eventReader
}

// NewOutput returns an Output for a member's provider.
func NewOutput(providerName string) *Output {
	o := &Output{text: tail{limit: maxMessage}, errors: tail{limit: maxError}}
	o.Stdout, o.Stderr = &o.text, &o.errors
	if p, found := builtin(providerName); found {
		o.events = p.newReader()
		o.lines.emit = o.readLine
		o.Stdout = &o.lines
	}
	return o
}

// readLine keeps what is not an event, as a template may ask the CLI for plain text.
func (o *Output) readLine(line []byte) {
	if !o.events.read(line) {
		o.text.add(line)
	}
}

// Outcome sums up the run, once nothing writes any more.
func (o *Output) Outcome(exitCode int) Outcome {
	var out Outcome
	if o.events != nil {
		o.lines.flush()
		out = o.events.outcome()
	}
	out.Message = cmp.Or(strings.TrimSpace(out.Message), o.text.String())
	if out.Failed = out.Failed || exitCode != 0; out.Failed {
		out.Error = lastBytes(cmp.Or(out.Error, o.errors.String(), o.text.String(), fmt.Sprintf("exit status %d", exitCode)), maxError)
	}
	return out
}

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
	line    []byte
	tooLong bool
}

func (w *lineWriter) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		if w.tooLong = w.tooLong || len(w.line)+len(part) > maxEvent; !w.tooLong {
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
