package agent

import (
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"sdj/hooks/install"
)

// Guard has the job's CLI call the guard before each tool (HOOK-002). That
// needs no file in the worktree, and no change to the user's settings.
func (l *Launch) Guard(job Job, checkout string) error {
	if p, found := builtin(job.Member.Provider); found {
		return p.guard(job, l, checkout)
	}
	return nil
}

// claudeGuard joins a template's own --settings, since claude takes only one.
func claudeGuard(j Job, l *Launch, checkout string) error {
	const flag = "--settings"
	at := programAt(l.Argv, "claude")
	if at < 0 {
		return nil
	}
	own, named := option(l.Argv[at:], flag)
	content, inFile := []byte(own), named && !strings.HasPrefix(strings.TrimSpace(own), "{")
	if inFile {
		if !filepath.IsAbs(own) {
			own = filepath.Join(checkout, own)
		}
		var err error
		if content, err = os.ReadFile(own); err != nil {
			return err
		}
	}
	settings, err := install.ClaudeForRun(content)
	if err != nil {
		return fmt.Errorf("%s %s: %w", flag, own, err)
	}
	if inFile { // it may hold keys, which do not belong in a process list
		settings = l.addFile(j.tempFile("settings.json"), settings)
	}
	l.Argv = addOption(withoutOption(l.Argv, at, flag), at, flag, settings)
	return nil
}

// codexGuard vouches for our one hook by its hash, as the user would under
// /hooks. Every other hook still needs the user's trust.
func codexGuard(_ Job, l *Launch, _ string) error {
	at, exec := codexExec(l.Argv)
	if at < 0 {
		return nil
	}
	command := strconv.Quote(install.RunGate) // both JSON and TOML, being ASCII
	hash := sha256.Sum256([]byte(`{"event_name":"pre_tool_use","hooks":[{"async":false,"command":` + command + `,"timeout":600,"type":"command"}]}`))
	l.Argv = slices.Insert(l.Argv, exec+1,
		"-c", `hooks.PreToolUse=[{hooks=[{type="command",command=`+command+`}]}]`,
		"-c", fmt.Sprintf(`hooks.state={"/<session-flags>/config.toml:pre_tool_use:0:0"={trusted_hash="sha256:%x"}}`, hash))
	return nil
}

// geminiGuard gives gemini a home of links to the real one, with its own
// settings file. gemini takes no hook from a flag, and system settings only from root.
func geminiGuard(j Job, l *Launch, _ string) error {
	dir, home := geminiDir(os.Getenv("HOME")), j.tempFile("gemini-home")
	own, err := os.ReadFile(filepath.Join(dir, "settings.json"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	settings, err := install.GeminiForRun(own)
	if err != nil {
		return fmt.Errorf("%s/settings.json: %w", dir, err)
	}
	l.addFile(filepath.Join(home, ".gemini", "settings.json"), settings)
	l.Links = map[string]string{}
	l.linkAll(filepath.Dir(dir), home, ".gemini")
	l.linkAll(dir, filepath.Join(home, ".gemini"), "settings.json")
	l.Env = append(l.Env, "GEMINI_CLI_HOME="+home)
	return nil
}

func copilotGuard(j Job, l *Launch, _ string) error {
	if at := programAt(l.Argv, "copilot"); at >= 0 {
		dir := j.tempFile("guard")
		l.addFile(filepath.Join(dir, "plugin.json"), `{"name":"sdj-guard","hooks":"hooks.json"}`)
		l.addFile(filepath.Join(dir, "hooks.json"), install.CopilotForRun())
		l.Argv = slices.Insert(l.Argv, at+1, "--plugin-dir", dir)
	}
	return nil
}

func opencodeGuard(j Job, l *Launch, _ string) error {
	if slices.Contains(l.Argv, opencodeReviewer) {
		return nil // the built-in reviewer has no tool to guard
	}
	settings := opencodeOwnSettings()
	var plugins []json.RawMessage
	_ = json.Unmarshal(settings["plugin"], &plugins) // there may be none
	plugin := url.URL{Scheme: "file", Path: l.addFile(j.tempFile("sdj-guard.js"), install.OpencodePlugin)}
	settings["plugin"], _ = json.Marshal(append(plugins, json.RawMessage(strconv.Quote(plugin.String()))))
	merged, err := json.Marshal(settings)
	l.Env = append(l.Env, opencodeSettings+"="+string(merged))
	return err
}

func (l *Launch) addFile(name, content string) string {
	if l.Files == nil {
		l.Files = map[string]string{}
	}
	l.Files[name] = content
	return name
}

func (l *Launch) linkAll(from, to, except string) {
	entries, _ := os.ReadDir(from) // it need not exist
	for _, entry := range entries {
		if entry.Name() != except {
			l.Links[filepath.Join(to, entry.Name())] = filepath.Join(from, entry.Name())
		}
	}
}
