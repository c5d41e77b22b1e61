package agent

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// codexReader follows `codex exec`. Its `error` events are retries; only `turn.failed` is final.
type codexReader struct {
	noLog
	out      Outcome
	finished bool
	trouble  string // since the model last answered
}

func newCodexReader() eventReader { return &codexReader{} }

func (c *codexReader) event(kind string, event gjson.Result) {
	switch kind {
	case "turn.started":
		c.finished = false
	case "item.started", "item.completed":
		c.item(event.Get("item"))
	case "error":
		c.trouble = event.Get("message").Str
	case "turn.failed":
		c.finished, c.out.Failed, c.trouble = true, true, cmp.Or(event.Get("error.message").Str, c.trouble)
	case "turn.completed":
		c.finished, c.out.Failed, c.trouble = true, false, ""
		if u := event.Get("usage"); u.IsObject() {
			c.out.Usage = &Usage{}
			c.out.Usage.addGross(u.Get("input_tokens"), u.Get("output_tokens"), u.Get("cached_input_tokens"), u.Get("cache_write_input_tokens"))
		}
	}
}

func (c *codexReader) item(item gjson.Result) {
	switch kind, status := item.Get("type").Str, item.Get("status").Str; {
	case kind == "error": // a warning
		return
	case kind == "agent_message":
		c.out.Message = item.Get("text").Str
	case status == "declined" || status == "failed" && kind == "file_change":
		c.out.Denied.add(codexCall(item))
	}
	c.trouble = ""
}

func (c *codexReader) patience() time.Duration { return lingerIf(c.finished) }

// codexLastError is the error that ends standard error in text mode. An earlier
// one may be part of the plan or of a command's output.
var codexLastError = pattern(`(?:^|\n)error: (.*)(?:\ntokens used\s+[\d,.]+)?$`)

func (c *codexReader) report(end ending) report {
	r := report{Outcome: c.out, finished: c.finished, cause: apiError{text: c.trouble}, echoes: end.plain}
	if found := codexLastError().FindStringSubmatch(end.stderr); end.plain && end.exit == 1 && found != nil {
		r.cause.text = found[1]
	}
	if strings.HasPrefix(r.cause.text, "{") { // codex passes on the body of a 400, and of nothing else, as it is
		r.cause.status = 400
	}
	return r
}

func codexCall(item gjson.Result) string {
	switch item.Get("type").Str {
	case "command_execution":
		return "shell " + brief(item.Get("command").Str)
	case "file_change":
		var changes []string
		for _, change := range item.Get("changes").Array() {
			changes = append(changes, change.Get("kind").Str+" "+change.Get("path").Str)
		}
		return brief(strings.Join(changes, ", "))
	case "mcp_tool_call":
		return toolCall(item.Get("tool"), item.Get("arguments"))
	case "web_search":
		return toolCall(item.Get("type"), item)
	}
	return ""
}

func codexSteps(s *Steps, kind string, event gjson.Result) {
	switch kind {
	case "thread.started":
		s.started("")
	case "item.started":
		if call := codexCall(event.Get("item")); call != "" {
			s.call(call)
		}
	case "item.completed":
		codexItem(s, event.Get("item"))
	case "error":
		s.add(brief(event.Get("message").Str))
	case "turn.failed":
		s.failed(event.Get("error.message").Str)
	case "turn.completed":
		s.add("finished")
	}
}

func codexItem(s *Steps, item gjson.Result) {
	switch kind, status := item.Get("type").Str, item.Get("status").Str; {
	case kind == "agent_message":
		s.say(item.Get("text").Str)
	case kind == "error":
		s.add(brief(item.Get("message").Str))
	case item.Get("exit_code").Int() != 0:
		s.callFailed("exit status " + item.Get("exit_code").Raw)
	case status == "failed" || status == "declined":
		s.callFailed(cmp.Or(item.Get("error.message").Str, status))
	}
}
