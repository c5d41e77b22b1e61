package agent

import (
	"cmp"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"sdj/cmd/internal/config"
)

func claudeCommand(r request) []string {
	argv := []string{"claude", "-p", "--output-format", "stream-json", "--verbose"}
	if model := r.params["model"]; model != "" {
		argv = append(argv, "--model", model)
	}
	var web []string
	if hasCapability(r.member, "web_search") {
		web = []string{"WebSearch", "WebFetch"}
	}
	allowed := web
	if r.mode == config.Review {
		tools := append([]string{"Read", "Grep", "Glob"}, web...)
		argv = append(argv, "--permission-mode", "dontAsk", "--tools", strings.Join(tools, ","))
	} else {
		argv = append(argv, "--permission-mode", "acceptEdits")
		allowed = append(claudeShellRules(r.verify), web...)
	}
	if len(allowed) > 0 {
		argv = append(append(argv, "--allowedTools"), allowed...)
	}
	return argv
}

// claudeShellRules lets the agent run the checks and read Git. With nobody to
// ask, claude refuses most other commands.
func claudeShellRules(verify []config.Command) (rules []string) {
	for _, command := range verify {
		// The agent may narrow `go test ./...` to the package it works on.
		if last := len(command) - 1; last > 1 && command[last] == "./..." {
			command = command[:last]
		}
		rules = append(rules, claudeShellRule(command.String()))
	}
	for _, verb := range []string{"status", "diff", "log", "show", "blame", "ls-files"} {
		rules = append(rules, claudeShellRule("git "+verb))
	}
	return rules
}

func claudeShellRule(prefix string) string {
	// A bracket would end the rule and turn the rest into more rules.
	if i := strings.IndexAny(prefix, "()"); i >= 0 {
		return "Bash(" + prefix[:i] + "*)"
	}
	return "Bash(" + prefix + " *)"
}

// claudeReader keeps the last result: after a background sub-agent there are
// two, and the totals are cumulative.
type claudeReader struct {
	result    gjson.Result
	lastText  string
	lastRetry string
}

func newClaudeReader() eventReader { return &claudeReader{} }

func (c *claudeReader) read(line []byte) bool {
	event, kind := parseEvent(line)
	switch {
	case kind == "result":
		c.result = event
	case kind == "assistant" && event.Get("parent_tool_use_id").Str == "":
		c.lastText, c.lastRetry = cmp.Or(event.Get(`message.content.#(type=="text").text`).Str, c.lastText), ""
	case kind == "system" && event.Get("subtype").Str == "api_retry":
		c.lastRetry = claudeRetry(event)
	}
	return kind != ""
}

func (c *claudeReader) outcome() Outcome {
	if !c.result.Exists() {
		return Outcome{Message: c.lastText, Error: c.lastRetry}
	}
	out := Outcome{
		Failed:  c.result.Get("is_error").Bool(),
		Message: cmp.Or(c.result.Get("result").Str, c.lastText),
		Session: c.result.Get("session_id").Str,
		Usage:   claudeUsage(c.result.Get("modelUsage")),
	}
	if out.Failed {
		out.Error = claudeError(c.result)
	}
	if cost := c.result.Get("total_cost_usd"); cost.Type == gjson.Number {
		out.CostUSD = new(cost.Num)
	}
	for _, denial := range c.result.Get("permission_denials").Array() {
		out.Denied = append(out.Denied, claudeCall(denial.Get("tool_name"), denial.Get("tool_input")))
	}
	return out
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

func claudeCall(tool, input gjson.Result) string {
	for _, key := range []string{"command", "file_path", "notebook_path", "pattern", "url", "query", "description"} {
		if subject := input.Get(key).Str; subject != "" {
			return tool.Str + " " + brief(subject)
		}
	}
	return tool.Str
}

func claudeSteps(line []byte) (steps []string, ok bool) {
	event, kind := parseEvent(line)
	switch subtype := event.Get("subtype").Str; {
	case kind == "system" && subtype == "init":
		steps = []string{"started " + event.Get("model").Str}
	case kind == "system" && subtype == "api_retry":
		steps = []string{claudeRetry(event)}
	case kind == "assistant" || kind == "user":
		for _, block := range event.Get("message.content").Array() {
			steps = append(steps, claudeBlock(kind, block)...)
		}
	case kind == "result" && event.Get("is_error").Bool():
		steps = []string{"failed: " + brief(claudeError(event))}
	case kind == "result":
		steps = []string{"finished"}
		if cost := event.Get("total_cost_usd"); cost.Type == gjson.Number {
			steps[0] += fmt.Sprintf(" ($%.2f)", cost.Num)
		}
	}
	return steps, kind != ""
}

func claudeBlock(speaker string, block gjson.Result) []string {
	switch kind := block.Get("type").Str; {
	case kind == "text" && speaker == "assistant":
		return strings.Split(strings.TrimSpace(block.Get("text").Str), "\n")
	case kind == "tool_use":
		return []string{"> " + claudeCall(block.Get("name"), block.Get("input"))}
	case kind == "tool_result" && block.Get("is_error").Bool():
		return []string{"  error: " + brief(cmp.Or(block.Get("content").Str, block.Get("content.0.text").Str))}
	}
	return nil
}
