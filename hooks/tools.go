package hooks

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"github.com/tidwall/gjson"

	"sdj/hooks/shell"
)

type toolKind int

const (
	otherTool toolKind = iota
	shellTool
	fileTool
	patchTool
	subagentTool
)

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
	case "agent", "task", "workflow", "spawn_agent", "invoke_agent":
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
	if len(value.Raw) > shell.MaxSize {
		return "", fmt.Errorf("its command is longer than the limit of %d MiB", shell.MaxSize>>20)
	}
	var words []string
	if !value.IsArray() || json.Unmarshal([]byte(value.Raw), &words) != nil {
		return "", errors.New("the shell tool's call has no command")
	}
	return shell.Quote(words), nil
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
			for _, path := range c.readingsOf(name) {
				edits = append(edits, edit{path: path})
			}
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
		return cmp.Or(first(c.input, "subagent_type", "agent_type", "agent_name").Str, c.response.Get("agentType").Str)
	}
	return c.payload.Get("agent_type").Str
}

// inBackground reports that the sub-agent goes on after its tool call has returned.
func (c *call) inBackground() bool {
	return c.cli == codex || c.response.Get("status").Str == "async_launched" ||
		c.input.Get("run_in_background").Bool() || c.input.Get("mode").Str == "background"
}

// launchedAgent is the id that the end of a background sub-agent will carry, or "".
func (c *call) launchedAgent() string {
	return cmp.Or(c.response.Get("agentId").Str, gjson.Get(c.response.Str, "agent_id").Str) // codex answers with JSON in a string
}
