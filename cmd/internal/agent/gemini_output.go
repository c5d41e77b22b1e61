package agent

import (
	"bytes"
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"sdj/cmd/internal/config"
)

// geminiReader follows gemini. Its result holds only an error's words: the
// status is in the exit code, and on standard error with the kind of the error.
type geminiReader struct {
	result   gjson.Result
	message  tail
	usedTool bool // so the next piece starts a new message
	denied   denials
	logged   apiError // the last request that failed
	gaveUp   bool     // on that request
}

func newGeminiReader() eventReader { return &geminiReader{message: tail{limit: maxMessage}} }

func (g *geminiReader) event(kind string, event gjson.Result) {
	switch {
	case kind == "message" && event.Get("role").Str == "assistant":
		if g.usedTool {
			g.message.data = g.message.data[:0]
		}
		g.message.add([]byte(event.Get("content").Str))
		g.usedTool, g.logged = false, apiError{}
	case kind == "tool_use":
		g.usedTool, g.logged = true, apiError{}
	case kind == "tool_result":
		if why := event.Get("error.type").Str; why == "tool_not_registered" || why == "policy_violation" {
			tool, _, _ := strings.Cut(event.Get("tool_id").Str, "__")
			g.denied.add(brief(tool))
		}
	case kind == "result":
		g.result = event
	}
}

func (g *geminiReader) log(line []byte) bool {
	field := func(name string) (int, bool) {
		value, found := bytes.CutPrefix(line, []byte("  "+name+": "))
		return number(string(bytes.Trim(value, ",\r\n"))), found
	}
	switch {
	case bytes.HasPrefix(line, []byte("Error when talking to Gemini API")):
		_, text, _ := strings.Cut(strings.TrimSpace(string(line)), ".json ")
		g.logged, g.gaveUp = apiError{text: text}, true
	case bytes.HasPrefix(line, []byte("Attempt ")) && bytes.Contains(line, []byte(" failed")):
		g.logged, g.gaveUp = apiError{text: strings.TrimSpace(string(line))}, false
	case g.logged.text != "" && len(line) < 40:
		if status, found := field("status"); found {
			g.logged.status = status
		} else if delay, found := field("retryDelayMs"); found {
			g.logged.after = time.Duration(delay) * time.Millisecond
		}
	}
	return false
}

func (g *geminiReader) patience() time.Duration { return lingerIf(g.result.Exists()) }

func (g *geminiReader) report(end ending) report {
	r := report{finished: g.result.Exists()}
	r.Message, r.Denied = string(g.message.data), g.denied
	r.Failed = g.result.Get("status").Str == "error"
	stated := g.result.Get("error.message").Str
	if stats := g.result.Get("stats"); stats.IsObject() {
		r.Usage = &Usage{}
		r.Usage.addGross(stats.Get("input_tokens"), stats.Get("output_tokens"), stats.Get("cached"), gjson.Result{})
		// Only the total includes thinking.
		r.Usage.Output = max(r.Usage.Output, stats.Get("total_tokens").Int()-stats.Get("input_tokens").Int())
	}
	if end.plain {
		stated = geminiDocument(&r, end)
	}
	r.cause = g.cause(stated, end)
	return r
}

// geminiDocument reads what `--output-format json` prints, and returns its error.
func geminiDocument(r *report, end ending) string {
	document := gjson.Parse(end.stdout)
	if !document.Get("stats.models").IsObject() {
		return gjson.Get(end.stderr[strings.LastIndex(end.stderr, "\n{\n")+1:], "error.message").Str
	}
	r.Message, r.Failed = document.Get("response").Str, document.Get("error").IsObject()
	r.Usage = &Usage{}
	for _, model := range document.Get("stats.models").Map() {
		r.Usage.addGross(model.Get("tokens.prompt"), model.Get("tokens.candidates"), model.Get("tokens.cached"), gjson.Result{})
		r.Usage.Output += model.Get("tokens.thoughts").Int()
	}
	return document.Get("error.message").Str
}

func (g *geminiReader) cause(stated string, end ending) apiError {
	const exitNoLogin = 41
	if end.exit == exitNoLogin {
		return apiError{text: cmp.Or(stated, end.stderr), class: config.LimitAuth}
	}
	e := g.logged
	if !g.gaveUp && (stated != "" || g.result.Exists() || end.exit == 1) { // it got past the retries
		e = apiError{}
	}
	e.code, e.text = e.text, cmp.Or(stated, e.text)
	if e.text != "" {
		e.status = cmp.Or(geminiStatus(end.exit), e.status)
	}
	class := e.classify()
	switch {
	case e.status != 429 && e.status != 0 || class == config.LimitOverloaded:
	case strings.HasPrefix(e.code, "RetryableQuotaError") || strings.Contains(e.text, "Suggested retry after") || strings.Contains(e.text, "Retrying after"):
		e.class = config.LimitRate
	case strings.HasPrefix(e.code, "TerminalQuotaError") && class != config.LimitSession:
		if e.class = config.LimitQuota; e.after > 0 && class != config.LimitQuota {
			e.class = config.LimitSession
		}
	}
	return e
}

// geminiStatus undoes the exit code of JSON output, which is the HTTP status modulo 256.
func geminiStatus(exit int) int {
	for _, status := range []int{400, 401, 402, 403, 404, 429, 500, 502, 503, 504, 529} {
		if status%256 == exit {
			return status
		}
	}
	return 0
}

func geminiSteps(s *Steps, kind string, event gjson.Result) {
	switch {
	case kind == "init":
		s.started(event.Get("model").Str)
	case kind == "message" && event.Get("role").Str == "assistant":
		s.sayPiece(event.Get("content").Str)
	case kind == "tool_use":
		s.call(toolCall(event.Get("tool_name"), event.Get("parameters")))
	case kind == "tool_result" && event.Get("status").Str == "error":
		s.callFailed(event.Get("error.message").Str)
	case kind == "error":
		s.add(brief(event.Get("message").Str))
	case kind == "result" && event.Get("status").Str == "error":
		s.failed(event.Get("error.message").Str)
	case kind == "result":
		s.add("finished")
	}
}
