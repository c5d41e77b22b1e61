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

type toolKind int

const (
	otherTool toolKind = iota
	shellTool
	fileTool
	patchTool
	subagentTool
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
	case p.Get("transcript_path").Exists():
		return claude
	case p.Get("timestamp").Exists():
		return copilot
	case strings.HasPrefix(p.Get("session_id").Str, "ses_"):
		return opencode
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

func (c *call) kindOf(tool string) toolKind {
	switch strings.ToLower(tool) {
	case "bash", "run_shell_command", "shell", "shell_command", "local_shell", "exec_command":
		return shellTool
	case "monitor":
		if c.input.Get("command").Exists() {
			return shellTool
		}
	case "write", "edit", "multiedit", "notebookedit", "write_file", "replace", "create":
		if c.input.Type == gjson.String { // copilot's apply_patch, under the name that claude's settings use
			return patchTool
		}
		return fileTool
	case "str_replace_editor":
		if c.input.Get("command").Str != "view" {
			return fileTool
		}
	case "apply_patch", "patch":
		return patchTool
	case "agent", "task", "spawn_agent":
		return subagentTool
	}
	return otherTool
}

// command is the shell tool's line. An argument list is quoted into one.
func (c *call) command() (string, error) {
	value := first(c.input, "command", "cmd")
	if value.Type == gjson.String {
		return value.Str, nil
	}
	if !value.IsArray() {
		return "", errors.New("the shell tool's call has no command")
	}
	var words []string
	for _, word := range value.Array() {
		words = append(words, "'"+strings.ReplaceAll(word.String(), "'", `'\''`)+"'")
	}
	return strings.Join(words, " "), nil
}

// commandDir is where the shell tool starts.
func (c *call) commandDir() string {
	return from(c.cwd, first(c.input, "workdir", "dir_path", "directory").Str)
}

// edits lists what a file or patch tool changes.
func (c *call) edits() (edits []edit, err error) {
	if c.tool == patchTool {
		text := cmp.Or(c.input.Str, first(c.input, "command", "patchText", "patch", "input").Str)
		if text == "" {
			return nil, errors.New("the patch tool's call has no patch")
		}
		return patchEdits(text, c.commandDir()), nil
	}
	for _, key := range []string{"file_path", "notebook_path", "path", "filePath"} {
		if name := c.input.Get(key).Str; name != "" {
			edits = append(edits, edit{path: from(c.cwd, expandHome(name))})
		}
	}
	if edits == nil {
		return nil, errors.New("the file tool's call names no file")
	}
	return edits, nil
}

// agentType is the kind of sub-agent that starts or ends.
func (c *call) agentType() string {
	if c.tool == subagentTool { // the payload's own agent_type is the caller's
		return cmp.Or(first(c.input, "subagent_type", "agent_type").Str, c.response.Get("agentType").Str)
	}
	return c.payload.Get("agent_type").Str
}

// inBackground reports that the sub-agent goes on after its tool call has returned.
func (c *call) inBackground() bool {
	return c.response.Get("status").Str == "async_launched" || c.input.Get("run_in_background").Bool()
}

func first(object gjson.Result, paths ...string) (value gjson.Result) {
	for _, path := range paths {
		if value = object.Get(path); value.Exists() {
			break
		}
	}
	return value
}
