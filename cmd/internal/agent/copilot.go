package agent

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sdj/hooks/install"

	"github.com/tidwall/gjson"
)

// copilotAllowAll is the variable that does what --allow-all-tools does.
const copilotAllowAll = "COPILOT_ALLOW_ALL"

func copilotLauncher() launcher {
	return launcher{command: copilotCommand, complete: copilotComplete, guard: copilotGuard, needs: copilotNeeds}
}

func copilotCommand(r request) Launch {
	argv := r.withModel("copilot", "--output-format", "json", "--no-ask-user", "--no-auto-update")
	if r.mayBrowse() {
		argv = append(argv, "--allow-tool=url")
	}
	if r.readOnly() {
		return Launch{Argv: append(argv, "--deny-tool=write", "--deny-tool=shell")}
	}
	argv = append(argv, "--allow-tool=write")
	for _, prefix := range r.shellPrefixes() {
		// Brackets and commas are part of a rule's own syntax.
		if rule := "--allow-tool=shell(" + copilotStem(prefix) + ":*)"; !strings.ContainsAny(prefix[0], "(),") && !slices.Contains(argv, rule) {
			argv = append(argv, rule)
		}
	}
	return Launch{Argv: argv}
}

// copilotComplete asks for the token counts, which copilot does not print, and
// keeps the user's shell from skipping the permission checks (SEC-001).
func copilotComplete(j Job, l *Launch) {
	const flag = "--usage-output-file"
	l.Env = append(l.Env, copilotAllowAll+"=false")
	_, named := option(l.Argv, flag)
	if at := programAt(l.Argv, "copilot"); at >= 0 && !named {
		l.UsageFile = j.tempFile("usage.json")
		l.Argv = slices.Insert(l.Argv, at+1, flag, l.UsageFile)
	}
}

// copilotStem is the program alone, since copilot knows the subcommands of only some.
func copilotStem(command []string) string {
	if len(command) > 1 && command[0] == "git" && !strings.ContainsAny(command[1], "(),") {
		return "git " + command[1]
	}
	return command[0]
}

// copilotNeeds opens the whole directory, without which copilot exits in silence.
// It unpacks its own program into the cache.
func copilotNeeds(home string, _ time.Time) Needs {
	dir := cmp.Or(os.Getenv("COPILOT_HOME"), filepath.Join(home, ".copilot"))
	native, _ := os.UserCacheDir()
	settings := within(dir, "settings.json config.json mcp-config.json lsp-config.json copilot-instructions.md instructions "+
		"hooks installed-plugins extensions agents skills")
	return Needs{
		Dirs:     []string{dir, filepath.Join(native, "copilot")},
		Compared: append(settings, scriptsIn(dir)...), Meaning: copilotMeaning,
	}
}

func copilotMeaning(name string, content []byte) string {
	switch filepath.Base(name) {
	case "settings.json":
		return jsonWithout(content, "$schema model effortLevel reasoningEffort theme banner footer")
	case "config.json": // bookkeeping, but settings are read from it too
		var kept string
		content = content[max(bytes.IndexByte(content, '{'), 0):] // past its comment
		for key := range strings.FieldsSeq("hooks disableAllHooks statusLine installedPlugins enabledPlugins") {
			if value := gjson.GetBytes(content, key); len(value.Map()) > 0 || value.Get("0").Exists() || value.Bool() {
				kept += key + value.Get("@ugly").Raw
			}
		}
		return kept
	}
	return string(content)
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
