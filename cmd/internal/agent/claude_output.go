package agent

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"github.com/tidwall/gjson"

	"sdj/cmd/internal/config"
)

// claudeReader keeps the last result: after a background sub-agent there are
// two, and the totals are cumulative.
type claudeReader struct {
	noLog
	result     gjson.Result
	finished   bool
	lastText   string
	trouble    apiError  // since the model last answered
	resetsAt   time.Time // of a subscription limit that refused a request
	background bool      // a sub-agent or a task is at work
	woken      bool      // one has ended, and the turn that follows may be still to come
}

func newClaudeReader() eventReader { return &claudeReader{} }

func (c *claudeReader) event(kind string, event gjson.Result) {
	switch kind {
	case "result":
		c.result, c.finished = event, true
		c.woken = c.woken && event.Get("origin.kind").Str != "task-notification"
	case "assistant":
		c.answer(event)
	case "system":
		c.system(event)
	case "rate_limit_event":
		info := event.Get("rate_limit_info")
		if c.resetsAt = (time.Time{}); info.Get("status").Str == "rejected" && info.Get("resetsAt").Int() > 0 {
			c.resetsAt = time.Unix(info.Get("resetsAt").Int(), 0)
		}
	}
}

func (c *claudeReader) answer(event gjson.Result) {
	c.finished = false
	if event.Get("parent_tool_use_id").Str != "" {
		return
	}
	text := event.Get(`message.content.#(type=="text").text`).Str
	if event.Get("error").Exists() {
		c.trouble = claudeAPIError(text, event)
	} else {
		c.lastText, c.trouble = cmp.Or(text, c.lastText), apiError{}
	}
}

func (c *claudeReader) system(event gjson.Result) {
	switch event.Get("subtype").Str {
	case "init":
		c.finished = false
	case "api_retry":
		c.finished = false
		c.trouble = apiError{text: claudeRetry(event), status: int(event.Get("error_status").Int()), code: event.Get("error").Str}
	case "background_tasks_changed":
		busy := event.Get("tasks.#").Int() > 0
		c.background, c.woken = busy, c.woken || c.background && !busy
	}
}

func (c *claudeReader) patience() time.Duration {
	if c.finished && !c.background && c.woken {
		return time.Minute
	}
	return lingerIf(c.finished && !c.background)
}

func (c *claudeReader) report(end ending) report {
	r := report{finished: c.finished, cause: c.trouble}
	r.Message = cmp.Or(c.result.Get("result").Str, c.lastText)
	r.Usage = claudeUsage(c.result.Get("modelUsage"))
	if cost := c.result.Get("total_cost_usd"); cost.Type == gjson.Number {
		r.CostUSD = new(cost.Num)
	}
	for _, denial := range c.result.Get("permission_denials").Array() {
		r.Denied.add(toolCall(denial.Get("tool_name"), denial.Get("tool_input")))
	}
	if r.Failed = c.result.Get("is_error").Bool(); r.Failed {
		r.Error = claudeError(c.result)
		r.cause = cmp.Or(claudeAPIError(r.Error, c.result), c.trouble)
		r.OverBudget = c.result.Get("subtype").Str == "error_max_budget_usd"
	}
	if end.plain && end.exit == 1 {
		r.cause = cmp.Or(claudeAPIError(end.stdout, gjson.Result{}), claudeAPIError(lastLine(end.stderr), gjson.Result{}))
		r.OverBudget = strings.HasPrefix(end.stdout, "Error: Exceeded USD budget")
	}
	if r.cause.classify() == config.LimitSession {
		r.cause.at = c.resetsAt
	}
	return r
}

// claudeErrorWords tells claude's own errors from an answer of the model's, which is printed in the same place.
var claudeErrorWords = pattern(`^(API Error|You['’](ve (hit|reached) your|re out of)|(Claude AI usage|5-hour|session|weekly|Opus weekly) limit reached|` +
	`Credit balance is|Invalid API key|Not logged in|Failed to authenticate|OAuth token|Login expired|Request timed out)`)

func claudeAPIError(text string, event gjson.Result) apiError {
	e := apiError{text: text, status: int(event.Get("api_error_status").Int()), code: cmp.Or(event.Get("api_error").Str, event.Get("error").Str)}
	switch {
	case e.status == 0 && e.code == "" && !claudeErrorWords().MatchString(text):
		return apiError{}
	case e.code == "no_credential":
		e.class = config.LimitAuth
	case strings.Contains(text, "Request rejected (429)") || strings.Contains(text, "not your usage limit"):
		e.class = config.LimitRate
	}
	return e
}

// claudeUsage sums over the models, since the result's own usage omits sub-agents.
func claudeUsage(models gjson.Result) *Usage {
	if !models.IsObject() {
		return nil
	}
	var total Usage
	for _, model := range models.Map() {
		total.Input += model.Get("inputTokens").Int()
		total.Output += model.Get("outputTokens").Int()
		total.CacheRead += model.Get("cacheReadInputTokens").Int()
		total.CacheWrite += model.Get("cacheCreationInputTokens").Int()
	}
	return &total
}

func claudeError(result gjson.Result) string {
	return cmp.Or(result.Get("result").Str, result.Get("errors.0").Str, result.Get("subtype").Str)
}

func claudeRetry(event gjson.Result) string {
	return fmt.Sprintf("retrying after API error %s (%s)", event.Get("error_status"), event.Get("error"))
}

func claudeSteps(s *Steps, kind string, event gjson.Result) {
	switch {
	case kind == "assistant" || kind == "user":
		for _, block := range event.Get("message.content").Array() {
			claudeBlock(s, kind, block)
		}
	case kind == "system" && event.Get("subtype").Str == "init":
		s.started(event.Get("model").Str)
	case kind == "system" && event.Get("subtype").Str == "api_retry":
		s.add(claudeRetry(event))
	case kind == "result" && event.Get("is_error").Bool():
		s.failed(claudeError(event))
	case kind == "result" && event.Get("total_cost_usd").Type == gjson.Number:
		s.add(fmt.Sprintf("finished ($%.2f)", event.Get("total_cost_usd").Num))
	case kind == "result":
		s.add("finished")
	}
}

func claudeBlock(s *Steps, speaker string, block gjson.Result) {
	switch kind := block.Get("type").Str; {
	case kind == "text" && speaker == "assistant":
		s.say(block.Get("text").Str)
	case kind == "tool_use":
		s.call(toolCall(block.Get("name"), block.Get("input")))
	case kind == "tool_result" && block.Get("is_error").Bool():
		s.callFailed(cmp.Or(block.Get("content").Str, block.Get("content.0.text").Str))
	}
}
