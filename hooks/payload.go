package hooks

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"

	"github.com/tidwall/gjson"
)

const payloadLimitMiB = 64

type agentCLI int

const (
	claude agentCLI = iota
	codex
	gemini
	copilot
	opencode
)

type moment int

const (
	otherMoment moment = iota
	beforeTool
	afterTool
	afterFailedTool
	subagentStart
	subagentStop
	sessionStart
)

// call is a hook payload, whichever CLI sent it.
type call struct {
	cli    agentCLI
	event  string // as the CLI spells it
	moment moment
	tool   toolKind
	id     string
	cwd    string

	payload, input, response gjson.Result
}

// readCall names the CLI, where it can, even when it fails.
func readCall(r io.Reader) (call, error) {
	var c call
	if os.Getenv("COPILOT_CLI") != "" {
		c.cli = copilot
	}
	data, err := io.ReadAll(io.LimitReader(r, payloadLimitMiB<<20+1))
	if err != nil {
		return c, err
	}
	if len(data) > payloadLimitMiB<<20 {
		return c, fmt.Errorf("it is larger than the limit of %d MiB", payloadLimitMiB)
	}
	data = bytes.TrimPrefix(data, []byte("\ufeff"))
	// Unlike gjson's check, this one bounds the nesting.
	if !json.Valid(data) {
		return c, errors.New("it is not one complete JSON value")
	}
	c.payload = gjson.ParseBytes(data)
	return c, c.identify()
}

func (c *call) identify() error {
	p := c.payload
	var name gjson.Result
	switch {
	case p.Get("hook_event_name").Exists() || p.Get("tool_name").Exists():
		c.event = cmp.Or(p.Get("hook_event_name").String(), "PreToolUse")
		c.cli, c.moment, c.id = c.senderOfCommonShape(), momentOf(c.event), p.Get("tool_use_id").Str
		name, c.input, c.response = p.Get("tool_name"), p.Get("tool_input"), p.Get("tool_response")
	case p.Get("toolName").Exists():
		name, c.input, c.response = p.Get("toolName"), p.Get("toolArgs"), p.Get("toolResult")
		c.cli = copilot
		c.setMoment(c.response.Exists())
	case p.Get("input.tool").Exists():
		name, c.input, c.response = p.Get("input.tool"), first(p, "input.args", "output.args"), p.Get("output")
		c.cli, c.id = opencode, p.Get("input.callID").Str
		c.setMoment(!p.Get("output.args").Exists())
	case !p.Get("sessionId").Exists(): // copilot's other events carry no name
		return errors.New("it names neither an event nor a tool")
	}
	if c.moment == beforeTool && name.Str == "" {
		return errors.New("it names no tool")
	}
	// Some versions of copilot send the arguments as JSON inside a string.
	if text := c.input.Str; strings.HasPrefix(text, "{") && json.Valid([]byte(text)) {
		c.input = gjson.Parse(text)
	}
	c.tool, c.cwd = c.kindOf(name.Str), p.Get("cwd").Str
	return nil
}

func (c *call) setMoment(after bool) {
	if c.event = "PreToolUse"; after {
		c.event = "PostToolUse"
	}
	c.moment = momentOf(c.event)
}

// senderOfCommonShape trusts the payload over the environment, which one CLI
// inherits when another starts it.
func (c *call) senderOfCommonShape() agentCLI {
	switch p := c.payload; {
	case c.event == "BeforeTool" || c.event == "AfterTool":
		return gemini
	case p.Get("turn_id").Exists():
		return codex
	case p.Get("timestamp").Exists():
		return copilot
	case p.Get("transcript_path").Exists():
		return claude
	}
	return c.cli
}

func momentOf(event string) moment {
	switch strings.ToLower(event) {
	case "pretooluse", "beforetool":
		return beforeTool
	case "posttooluse", "aftertool":
		return afterTool
	case "posttoolusefailure":
		return afterFailedTool
	case "subagentstart":
		return subagentStart
	case "subagentstop":
		return subagentStop
	case "sessionstart":
		return sessionStart
	}
	return otherMoment
}

func first(object gjson.Result, paths ...string) (value gjson.Result) {
	for _, path := range paths {
		if value = object.Get(path); value.Exists() {
			break
		}
	}
	return value
}
