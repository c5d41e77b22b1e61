package agent

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"

	"sdj/gitcore"
	"sdj/hooks/install"
)

func geminiLauncher() launcher {
	return launcher{command: geminiCommand, guard: geminiGuard, needs: geminiNeeds, bypass: `-[a-z]*y[a-z]*(=true)?|--y`}
}

func geminiCommand(r request) Launch {
	approval := "auto_edit"
	if r.readOnly() {
		approval = "default"
	}
	policy := r.tempFile("policy.toml")
	argv := r.withModel("gemini", "--output-format", "stream-json", "--skip-trust", "--approval-mode", approval, "--policy", policy)
	// Naming one policy drops the user's own, which may forbid things.
	if own := filepath.Join(geminiDir(os.Getenv("HOME")), "policies"); gitcore.Exists(own) {
		argv = append(argv, "--policy", own)
	}
	return Launch{Argv: argv, Files: map[string]string{policy: geminiPolicy(r)}}
}

// geminiPolicy always denies plan mode: leaving that mode allows every tool.
func geminiPolicy(r request) string {
	const deny = "[[rule]]\ndecision = \"deny\"\npriority = 999\ntoolName = [\"enter_plan_mode\", \"exit_plan_mode\"%s]\n"
	if r.readOnly() {
		return fmt.Sprintf(deny, `, "write_file", "replace", "run_shell_command"`)
	}
	var prefixes []string
	for _, prefix := range r.shellPrefixes() {
		prefixes = append(prefixes, prefix.String())
	}
	list, _ := json.Marshal(prefixes) // a JSON list of strings is TOML too
	// The lowest priority, so that the user's own rules win.
	return fmt.Sprintf(deny+"\n[[rule]]\ndecision = \"allow\"\npriority = 0\ntoolName = \"run_shell_command\"\n"+
		"allowRedirection = true\ncommandPrefix = %s\n", "", list)
}

func geminiDir(home string) string {
	return filepath.Join(cmp.Or(os.Getenv("GEMINI_CLI_HOME"), home), ".gemini")
}

// geminiNeeds opens the whole directory, where gemini replaces its list of projects by a rename.
func geminiNeeds(home string, _ time.Time) Needs {
	dir := geminiDir(home)
	settings := within(dir, "settings.json .env GEMINI.md hooks extensions policies commands agents skills")
	return Needs{Dirs: []string{dir}, Compared: append(settings, scriptsIn(dir)...), Meaning: geminiMeaning}
}

func geminiMeaning(name string, content []byte) string {
	if filepath.Base(name) == "settings.json" {
		return jsonWithout(content, "$schema model ui ide privacy")
	}
	return string(content)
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

func (l *Launch) linkAll(from, to, except string) {
	entries, _ := os.ReadDir(from) // it need not exist
	for _, entry := range entries {
		if entry.Name() != except {
			l.Links[filepath.Join(to, entry.Name())] = filepath.Join(from, entry.Name())
		}
	}
}
