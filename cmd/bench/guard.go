package main

import (
	"encoding/json"
	"path/filepath"
	"strings"
)

// These are only ever classified.
const (
	harmless  = `cd src && go test ./... 2>&1 | tail -n 20; git status --short`
	dangerous = `git fetch origin && git reset --hard origin/main`
)

func heredoc(size int) string {
	const line = "A line of notes, with $HOME and some quotes: 'a' \"b\".\n"
	return "cat >notes.txt <<EOF\n" + strings.Repeat(line, size/len(line)) + "EOF\n"
}

type toolInput struct {
	Command string `json:"command,omitempty"`
	File    string `json:"file_path,omitempty"`
	Content string `json:"content,omitempty"`
}

// hookCall sends Claude Code's payload for a tool call.
func hookCall(l *lab, tool string, input toolInput, args ...string) (call, error) {
	dir, err := l.plain()
	if err != nil {
		return call{}, err
	}
	if input.File != "" {
		input.File = filepath.Join(dir, input.File)
	}
	payload, err := json.Marshal(struct {
		Session string    `json:"session_id"`
		Cwd     string    `json:"cwd"`
		Event   string    `json:"hook_event_name"`
		Tool    string    `json:"tool_name"`
		Input   toolInput `json:"tool_input"`
	}{"bench", dir, "PreToolUse", tool, input})
	return call{dir: dir, args: args, stdin: string(payload)}, err
}

func guardCall(command string, status int) func(*lab) (call, error) {
	return func(l *lab) (call, error) {
		c, err := hookCall(l, "Bash", toolInput{Command: command}, "sdj", "guard")
		c.status = status
		return c, err
	}
}

func guardWrite(size int) func(*lab) (call, error) {
	return func(l *lab) (call, error) {
		return hookCall(l, "Write", toolInput{File: "data.txt", Content: strings.Repeat("some text\n", size/10)}, "sdj", "guard")
	}
}

func safetyNet(command string) peer {
	return peer{name: "cc-safety-net", program: "node_modules/.bin/cc-safety-net", factor: 10, prepare: func(l *lab) (call, error) {
		return hookCall(l, "Bash", toolInput{Command: command}, "hook", "--claude-code")
	}}
}

func guardHeredoc(size int) func(*lab) (call, error) {
	return func(l *lab) (call, error) { return guardCall(heredoc(size), 0)(l) }
}
