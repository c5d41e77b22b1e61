package agent

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"sdj/cmd/internal/config"
)

// opencodeShortWait outlasts any limit per minute. opencode is left to sit out
// such a wait, and is stopped if it announces or keeps a longer silence.
const opencodeShortWait = 65 * time.Second

// opencodeReader follows `opencode run`, which has no closing event: a step
// that stops without having used a tool is the last, unless our plugin says
// that it is still busy. The summary of a compaction is such a step too.
type opencodeReader struct {
	out      Outcome
	cost     float64
	finished bool
	busy     bool
	usedTool bool // in this step
	failure  apiError
	retrying apiError // from our plugin or the log, since the last event
}

func newOpencodeReader() eventReader { return &opencodeReader{} }

func (o *opencodeReader) event(kind string, event gjson.Result) {
	o.retrying = apiError{}
	switch part := event.Get("part"); kind {
	case "step_start":
		o.finished, o.usedTool = false, false
	case "text":
		if o.finished = false; !part.Get("synthetic").Bool() { // that is its own request to go on
			o.out.Message = cmp.Or(part.Get("text").Str, o.out.Message)
		}
	case "sdj_subagent_step":
		o.count(part)
	case "sdj_status":
		o.busy, o.retrying = event.Get("busy").Bool(), opencodeRetry(event.Get("retry"))
	case "tool_use":
		o.usedTool = true
		if why := part.Get("state.error").Str; strings.Contains(why, "rejected permission") || strings.Contains(why, "rule which prevents") {
			o.out.Denied.add(opencodeCall(part))
		}
	case "step_finish":
		o.count(part)
		if o.finished = part.Get("reason").Str == "stop" && !o.usedTool; o.finished {
			o.out.Failed, o.failure = false, apiError{}
		}
	case "error":
		o.out.Failed, o.failure = true, opencodeError(event.Get("error"))
		o.finished = event.Get("error.name").Str != "ContextOverflowError" // which it mends by compacting
	}
}

func (o *opencodeReader) count(step gjson.Result) {
	o.cost += step.Get("cost").Num
	tokens := step.Get("tokens")
	if !tokens.IsObject() {
		return
	}
	u := cmp.Or(o.out.Usage, &Usage{})
	u.Input += tokens.Get("input").Int()
	u.Output += tokens.Get("output").Int() + tokens.Get("reasoning").Int()
	u.CacheRead += tokens.Get("cache.read").Int()
	u.CacheWrite += tokens.Get("cache.write").Int()
	o.out.Usage = u
}

func opencodeError(failure gjson.Result) apiError {
	data, headers := failure.Get("data"), failure.Get("data.responseHeaders")
	e := apiError{text: cmp.Or(data.Get("message").Str, failure.Get("name").Str), status: int(data.Get("statusCode").Int()), code: data.Get("responseBody").Str}
	e.after = cmp.Or(time.Duration(headers.Get("retry-after-ms").Int())*time.Millisecond, time.Duration(headers.Get("retry-after").Float()*float64(time.Second)))
	e.at, _ = time.Parse(time.RFC1123, headers.Get("retry-after").Str) // the header's other form
	if failure.Get("name").Str == "ProviderAuthError" {
		e.class = config.LimitAuth
	}
	if reset := headers.Get("anthropic-ratelimit-unified-reset").Int(); e.status == 429 && reset > 0 && headers.Get("anthropic-ratelimit-unified-status").Str == "rejected" {
		e.class, e.at = config.LimitSession, time.Unix(reset, 0)
	}
	return e
}

func opencodeRetry(retry gjson.Result) apiError {
	if !retry.IsObject() {
		return apiError{}
	}
	e := apiError{text: retry.Get("message").Str, at: time.UnixMilli(retry.Get("next").Int())}
	if e.after = e.at.Sub(time.UnixMilli(retry.Get("timestamp").Int())); e.after > opencodeShortWait {
		e.class = cmp.Or(e.classify(), config.LimitRate) // only a retry-after makes it wait so long
	}
	return e
}

// opencodeLogged returns the cause in a log line about a failed request of the
// agent's. Requests to the small model only make the session's title.
func opencodeLogged(line []byte) (cause string) {
	if !bytes.HasPrefix(line, []byte("timestamp=")) {
		return ""
	}
	fields, rest, _ := strings.Cut(string(line), " error.error=")
	if !strings.Contains(fields, `message="stream error"`) || strings.Contains(fields, " small=true") {
		return ""
	}
	return gjson.Parse(rest).Str
}

func (o *opencodeReader) log(line []byte) bool {
	cause := opencodeLogged(line)
	if cause == "" || !o.retrying.at.IsZero() { // the plugin has said more
		return false
	}
	o.retrying = apiError{text: lastBytes(cause, maxError)}
	return true
}

func (o *opencodeReader) done() bool {
	return o.finished && !o.busy
}

func (o *opencodeReader) patience() time.Duration {
	switch {
	case o.done():
		return linger
	case o.retrying.after > opencodeShortWait:
		return time.Millisecond
	}
	switch o.retrying.classify() {
	case config.LimitSession, config.LimitQuota:
		return linger
	case config.LimitRate, config.LimitOverloaded:
		return opencodeShortWait
	default:
		return 0
	}
}

func (o *opencodeReader) report(end ending) report {
	r := report{Outcome: o.out, finished: o.done(), cause: cmp.Or(o.retrying, o.failure)}
	if o.finished { // its error event says more than the log
		r.cause = cmp.Or(o.failure, o.retrying)
	}
	if o.cost > 0 { // 0 is what it prints for a model that it has no price for
		r.CostUSD = new(o.cost)
	}
	if text, found := strings.CutPrefix(lastLine(end.stderr), "Error: "); end.plain && end.exit == 1 && found {
		r.cause = apiError{text: text}
	}
	return r
}

func opencodeCall(part gjson.Result) string {
	return toolCall(part.Get("tool"), part.Get("state.input"))
}

func opencodeSteps(s *Steps, kind string, event gjson.Result) {
	switch part := event.Get("part"); {
	case kind == "text":
		s.say(part.Get("text").Str)
	case kind == "tool_use":
		s.call(opencodeCall(part))
		if why := part.Get("state.error").Str; why != "" {
			s.callFailed(why)
		}
	case kind == "step_finish" && part.Get("reason").Str == "stop":
		s.add("finished")
	case kind == "sdj_status" && event.Get("retry").Exists():
		s.add("retrying after: " + brief(event.Get("retry.message").Str))
	case kind == "error":
		s.failed(opencodeError(event.Get("error")).text)
	}
}
