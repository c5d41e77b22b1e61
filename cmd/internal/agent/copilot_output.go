package agent

import (
	"cmp"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"sdj/cmd/internal/config"
)

// copilotReader follows copilot. It bills in premium requests, so no cost is known.
type copilotReader struct {
	noLog
	out      Outcome
	finished bool
	trouble  apiError // since the model last answered
	lastCall struct{ id, text string }
}

func newCopilotReader() eventReader { return &copilotReader{} }

func (c *copilotReader) event(kind string, event gjson.Result) {
	switch data := event.Get("data"); kind {
	case "assistant.message":
		if !data.Get("parentToolCallId").Exists() && !event.Get("agentId").Exists() { // not a sub-agent's
			c.out.Message, c.out.Failed, c.trouble = cmp.Or(data.Get("content").Str, c.out.Message), false, apiError{}
		}
	case "tool.execution_start":
		c.lastCall.id, c.lastCall.text = data.Get("toolCallId").Str, copilotCall(data)
	case "tool.execution_complete":
		if data.Get("error.code").Str == "denied" && data.Get("toolCallId").Str == c.lastCall.id {
			c.out.Denied.add(c.lastCall.text)
		}
	case "model.call_failure":
		body := data.Get("errorMessage").Str
		c.trouble = apiError{text: cmp.Or(gjson.Get(body, "message").Str, body), status: int(data.Get("statusCode").Int())}
		c.trouble.code = cmp.Or(data.Get("errorCode").Str, gjson.Get(body, "code").Str)
	case "session.error":
		c.fail(data)
	case "result":
		c.finished = true
		c.out.Failed = c.out.Failed || event.Get("exitCode").Int() != 0
	}
}

func (c *copilotReader) fail(data gjson.Result) {
	e := apiError{text: data.Get("message").Str, status: int(data.Get("statusCode").Int()), code: data.Get("errorCode").Str}
	if e.code == "" && e.status == c.trouble.status {
		e.code = c.trouble.code
	}
	switch kind := data.Get("errorType").Str; {
	case kind == "authentication":
		e.class = config.LimitAuth
	case kind == "quota":
		e.class = config.LimitQuota
	case e.code == "rate_limit_exceeded":
		e.class = config.LimitRate
	case kind == "rate_limit":
		e.status = 429
	}
	c.out.Failed, c.trouble = true, e
}

func (c *copilotReader) patience() time.Duration { return lingerIf(c.finished) }

func (c *copilotReader) report(end ending) report {
	r := report{Outcome: c.out, finished: c.finished, cause: c.trouble}
	if r.cause.text == "" && end.exit == 1 && (end.plain || !c.finished) {
		// In text mode a summary follows the error.
		text, _, _ := strings.Cut("\n"+end.stderr, "\nChanges  ")
		r.cause.text = strings.TrimSpace(text)
	}
	return r
}

// copilotUsage reads the file of --usage-output-file.
func copilotUsage(file gjson.Result) *Usage {
	models := file.Get("modelMetrics")
	if !models.IsObject() {
		return nil
	}
	var total Usage
	for _, model := range models.Map() {
		u := model.Get("usage")
		total.addGross(u.Get("inputTokens"), u.Get("outputTokens"), u.Get("cacheReadTokens"), u.Get("cacheWriteTokens"))
	}
	return &total
}

func copilotCall(data gjson.Result) string {
	return toolCall(data.Get("toolName"), data.Get("arguments"))
}

func copilotSteps(s *Steps, kind string, event gjson.Result) {
	switch data := event.Get("data"); {
	case kind == "user.message":
		s.started("")
	case kind == "assistant.message":
		s.say(data.Get("content").Str)
	case kind == "tool.execution_start":
		s.call(copilotCall(data))
	case kind == "tool.execution_complete" && data.Get("error").Exists():
		s.callFailed(data.Get("error.message").Str)
	case kind == "model.call_failure":
		s.add(strings.TrimSpace("API error " + data.Get("statusCode").Raw))
	case kind == "session.error":
		s.failed(data.Get("message").Str)
	case kind == "result" && event.Get("exitCode").Int() == 0:
		s.add("finished")
	}
}
