package agent

import (
	"cmp"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"sdj/hooks/install"
)

const codexEditSandbox = "workspace-write"

func codexLauncher() launcher {
	return launcher{command: codexCommand, complete: codexSandbox, guard: codexGuard, needs: codexNeeds}
}

func codexCommand(r request) Launch {
	// A login shell would reset PATH, and lose the tools that the checks need.
	argv := r.withModel("codex", "exec", "--json", "-c", "allow_login_shell=false")
	if !r.readOnly() {
		// Otherwise a test cannot even listen on loopback.
		argv = append(argv, "-c", "sandbox_workspace_write.network_access=true")
	}
	return Launch{Argv: append(argv, "-")}
}

// codexSandbox has codex confine itself to the places that ours would allow,
// since its sandbox cannot start inside ours. A command that switches it off,
// or that hides codex in a script, gets ours.
func codexSandbox(j Job, l *Launch) {
	at, exec := codexExec(l.Argv)
	if at < 0 || codexUnconfined(l.Argv) {
		return
	}
	l.OwnSandbox = true
	var added []string
	mode, named := option(l.Argv[at:], "--sandbox", "-s")
	if !named {
		// The user's config.toml would decide otherwise, and may say no sandbox.
		if mode = codexEditSandbox; j.Phase != PhaseEdit {
			mode = "read-only"
		}
		if !slices.Contains(l.Argv, "--approve-for-me") { // it names the sandbox itself
			added = []string{"--sandbox", mode}
		}
	}
	if mode == codexEditSandbox {
		// A checkout may lie below /tmp. If none does, Writable has it.
		added = append(added, "-c", "sandbox_workspace_write.exclude_slash_tmp=true")
		for _, dir := range j.writable() {
			added = append(added, "--add-dir", dir)
		}
	}
	l.Argv = slices.Insert(l.Argv, exec+1, added...)
}

// codexExec finds the program and its exec subcommand. Both are -1 if one is missing.
func codexExec(argv []string) (program, exec int) {
	program = programAt(argv, "codex")
	exec = slices.IndexFunc(argv[program+1:], func(word string) bool { return word == "exec" || word == "e" })
	if program < 0 || exec < 0 {
		return -1, -1
	}
	return program, program + 1 + exec
}

func codexUnconfined(argv []string) bool {
	return slices.ContainsFunc(argv, func(word string) bool {
		return word == "--yolo" || word == "--dangerously-bypass-approvals-and-sandbox" || strings.Contains(word, "danger-full-access")
	})
}

// codexNeeds matters only without codex's own sandbox. Its databases lie beside its settings.
func codexNeeds(home string, _ time.Time) Needs {
	dir := cmp.Or(os.Getenv("CODEX_HOME"), filepath.Join(home, ".codex"))
	profiles, _ := filepath.Glob(filepath.Join(dir, "*.config.toml"))
	settings := within(dir, "config.toml hooks.json .env AGENTS.md AGENTS.override.md hooks rules prompts agents skills")
	return Needs{Dirs: []string{dir}, Compared: slices.Concat(settings, profiles, scriptsIn(dir)), Meaning: codexMeaning}
}

// codexMeaning drops the skills that codex unpacks itself, and what a conversation saves as it goes.
func codexMeaning(name string, content []byte) string {
	if strings.Contains(name, "/skills/.system/") {
		return ""
	}
	if filepath.Base(name) != "config.toml" {
		return string(content)
	}
	var kept []string
	table := ""
	for line := range strings.Lines(string(content)) {
		if line = strings.TrimSpace(line); strings.HasPrefix(line, "[") {
			table, _, _ = strings.Cut(strings.Trim(line, "[]"), ".")
		}
		key, _, _ := strings.Cut(line, "=")
		preference := table == "" && slices.Contains([]string{"model", "model_reasoning_effort"}, strings.TrimSpace(key))
		if line != "" && !preference && !slices.Contains([]string{"projects", "notice", "tui"}, table) {
			kept = append(kept, line)
		}
	}
	return strings.Join(kept, "\n")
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
