package agent

import (
	"cmp"
	"fmt"
	"io"
	"strings"
	"sync"
	"time"

	"github.com/tidwall/gjson"

	"sdj/cmd/internal/config"
)

const (
	maxEvent   = 16 << 20
	maxMessage = 1 << 20
	maxLogLine = 1 << 20
	maxDenied  = 20
	maxError   = 4 << 10
	maxCostUSD = 1e6 // the most that one run is believed to cost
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
	Denied     denials  // tool calls that the CLI refused, which may explain a missing change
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

// linger is how long a CLI may stay silent after its final result.
const linger = 5 * time.Second

// eventReader keeps what matters of one CLI's output.
type eventReader interface {
	// event takes a line of standard output that is an event.
	event(kind string, event gjson.Result)
	// log takes a line of standard error, and reports whether it changed patience.
	log(line []byte) bool
	// patience is the silence after which the CLI is to be stopped; 0 while it works.
	patience() time.Duration
	report(end ending) report
}

// ending is what a run left besides its events.
type ending struct {
	exit           int
	stdout, stderr string // their ends
	plain          bool   // there were no events
}

// report is a reader's account of a run.
type report struct {
	Outcome
	finished bool     // the CLI gave its final result
	cause    apiError // counts only if the run failed
	echoes   bool     // standard error repeats the plan and the agent's words
}

// noLog is part of a reader that need not follow standard error.
type noLog struct{}

func (noLog) log([]byte) bool { return false }

func lingerIf(finished bool) time.Duration {
	if finished {
		return linger
	}
	return 0
}

// Output follows one run's output in bounded memory. The two writers never fail
// and may be used from a goroutine each.
type Output struct {
	Stdout, Stderr io.Writer

	mu           sync.Mutex
	provider     provider
	reader       eventReader // nil for a custom provider
	detector     detector
	text, errors tail
	lines, logs  lineWriter
	sawEvent     bool
	fileUsage    *Usage
	silence      *time.Timer
	over         chan struct{}
	stopped      bool // over is closed
}

// NewOutput returns an Output for a member's provider.
func NewOutput(providerName string, detection config.RateLimitDetection) *Output {
	o := &Output{text: tail{limit: maxMessage}, errors: tail{limit: maxError}, detector: newDetector(detection), over: make(chan struct{})}
	o.lines, o.logs = lineWriter{emit: o.readLine, limit: maxEvent}, lineWriter{emit: o.readLog, limit: maxLogLine}
	o.Stdout, o.Stderr = &o.text, lockedWriter{&o.mu, io.MultiWriter(&o.errors, &o.logs)}
	if p, found := builtin(providerName); found {
		o.provider, o.reader, o.Stdout = p, p.newReader(), lockedWriter{&o.mu, &o.lines}
	}
	return o
}

// readLine keeps what is not an event, as a template may ask the CLI for plain text.
func (o *Output) readLine(line []byte) {
	if !eachEvent(line, o.reader.event) {
		o.text.add(line)
		return
	}
	o.sawEvent = true
	o.awaitSilence()
}

func (o *Output) readLog(line []byte) {
	o.detector.read(line)
	if o.reader != nil && o.reader.log(line) {
		o.awaitSilence()
	}
}

// Over is closed when the CLI should be stopped although it still runs: it
// lingers after its final result, or sits out a long limit without a word.
func (o *Output) Over() <-chan struct{} { return o.over }

func (o *Output) awaitSilence() {
	o.cancelSilence()
	patience := o.reader.patience()
	if patience == 0 || o.stopped {
		return
	}
	var timer *time.Timer
	timer = time.AfterFunc(patience, func() {
		o.mu.Lock()
		defer o.mu.Unlock()
		if o.silence == timer {
			o.stopped = true
			close(o.over)
		}
	})
	o.silence = timer
}

func (o *Output) cancelSilence() {
	if o.silence != nil {
		o.silence.Stop()
		o.silence = nil
	}
}

// ReadUsage takes the content of the file to which a CLI writes its token
// counts. Call it before Outcome. Anything unreadable leaves the usage unknown.
func (o *Output) ReadUsage(file []byte) {
	if o.provider.fileUsage != nil && gjson.ValidBytes(file) {
		o.fileUsage = o.provider.fileUsage(gjson.ParseBytes(file))
	}
}

// Outcome sums up the run, once nothing writes any more. A reset time without
// a zone is read in the zone of now.
func (o *Output) Outcome(exit int, now time.Time) Outcome {
	o.mu.Lock()
	defer o.mu.Unlock()
	o.lines.flush()
	o.logs.flush()
	o.cancelSilence()
	end := ending{exit: exit, stdout: o.text.String(), stderr: withoutColour(o.errors.String()), plain: !o.sawEvent}
	var r report
	if o.reader != nil {
		r = o.reader.report(end)
	}
	out := r.Outcome
	out.Message, out.Usage = cmp.Or(strings.TrimSpace(out.Message), end.stdout), cmp.Or(o.fileUsage, out.Usage)
	if cost := out.CostUSD; cost != nil && (*cost < 0 || *cost > maxCostUSD) {
		out.CostUSD = nil
	}
	lingered := o.stopped && r.finished
	if out.Failed = out.Failed || !lingered && (exit != 0 || o.stopped); !out.Failed {
		return out
	}
	out.Error = lastBytes(cmp.Or(out.Error, r.cause.text, end.stderr, end.stdout, fmt.Sprintf("exit status %d", exit)), maxError)
	if !out.OverBudget {
		out.Limit = cmp.Or(r.cause.limit(now), o.detector.limit(r, end, now))
	}
	return out
}

// denials lists the first tool calls that a CLI refused.
type denials []string

func (d *denials) add(call string) {
	if len(*d) < maxDenied {
		*d = append(*d, strings.Clone(call))
	}
}

func withoutColour(text string) string { return colour().ReplaceAllString(text, "") }

var colour = pattern(`\x1b\[[0-9;]*m`)

func lastLine(text string) string {
	return strings.TrimSpace(text[strings.LastIndexByte(text, '\n')+1:])
}

// addGross adds counts whose input includes the cached tokens.
func (u *Usage) addGross(input, output, cacheRead, cacheWrite gjson.Result) {
	u.Input += max(0, input.Int()-cacheRead.Int()-cacheWrite.Int())
	u.Output += output.Int()
	u.CacheRead += cacheRead.Int()
	u.CacheWrite += cacheWrite.Int()
}
