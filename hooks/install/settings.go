package install

import (
	"slices"

	"github.com/tailscale/hujson"
)

const (
	guardCommand = "git sdj guard"
	// Git exits 1 without git-sdj, and only 2 denies.
	orDeny = " || exit 2"
)

// RunVariable names the binary in a run, where it need not be on PATH.
const RunVariable = "SDJ_BINARY"

const runCommand = `"$` + RunVariable + `" guard`

// RunGate is the hook that runs before a tool in a run.
const RunGate = runCommand + orDeny

// hookTable is the "hooks" key that claude, codex and gemini share.
type hookTable struct {
	gate     string   // the event before a tool
	gateKeys string   // more keys for its hook
	others   []string // where a failure must not block: exit 2 would keep a sub-agent from ending
}

func claudeHooks() hookTable {
	return hookTable{"PreToolUse", `,"onFailure":"block"`, []string{"PostToolUse", "PostToolUseFailure", "SubagentStart", "SubagentStop", "SessionStart"}}
}

func codexHooks() hookTable {
	return hookTable{gate: "PreToolUse", others: []string{"PostToolUse", "SubagentStop"}}
}

func geminiHooks() hookTable { return hookTable{gate: "BeforeTool", others: []string{"AfterTool"}} }

func (t hookTable) part(owner, path string, next func(string) string) part {
	return part{owner: owner, path: path, add: t.add(guardCommand), remove: editJSON(removeHooks), next: next}
}

func (t hookTable) add(guard string) func(string) (string, error) {
	return editJSON(func(d *document, top *hujson.Object) error {
		events, err := ensure[*hujson.Object](d, top, 1, "hooks", "{}")
		if err != nil {
			return err
		}
		for _, event := range append([]string{t.gate}, t.others...) {
			command, keys := guard, ""
			if event == t.gate {
				command, keys = guard+orDeny, t.gateKeys
			}
			groups, err := ensure[*hujson.Array](d, events, 2, event, "[]")
			if err != nil {
				return err
			}
			if !slices.ContainsFunc(groups.Elements, func(group hujson.Value) bool { return alwaysRuns(group, command) }) {
				d.push(groups, 3, `{"hooks":[{"type":"command","command":`+quote(command)+keys+`}]}`)
			}
		}
		return nil
	})
}

func alwaysRuns(group hujson.Value, command string) bool {
	hooks, matcher := get[*hujson.Array](group.Value, "hooks"), textOf(group.Value, "matcher")
	return hooks != nil && (matcher == "" || matcher == "*") &&
		slices.ContainsFunc(hooks.Elements, func(hook hujson.Value) bool { return textOf(hook.Value, "command") == command })
}

func removeHooks(_ *document, top *hujson.Object) error {
	isGuard := func(hook hujson.Value) bool {
		command := textOf(hook.Value, "command")
		return command == guardCommand || command == guardCommand+orDeny
	}
	emptied := dropMembers(get[*hujson.Object](top, "hooks"), func(_ string, event hujson.Value) bool {
		groups, _ := event.Value.(*hujson.Array)
		return dropElements(groups, func(group hujson.Value) bool {
			hooks := get[*hujson.Array](group.Value, "hooks")
			return dropElements(hooks, isGuard) && len(hooks.Elements) == 0
		}) && len(groups.Elements) == 0
	})
	if emptied {
		dropIfEmpty(top, "hooks")
	}
	return nil
}

const disableKey = "disableAllHooks"

func pinHooks(d *document, top *hujson.Object) error {
	d.set(top, 1, disableKey, "false")
	return nil
}

func unpinHooks(_ *document, top *hujson.Object) error {
	dropMembers(top, func(name string, _ hujson.Value) bool { return name == disableKey && textOf(top, name) == "false" })
	return nil
}

// ClaudeForRun adds the guard of a run to claude's settings, which may be empty.
func ClaudeForRun(settings []byte) (string, error) {
	table := claudeHooks()
	table.others = table.others[:1] // HOOK-004 and 005 are off in a run
	return forRun(settings, table.add(runCommand), editJSON(pinHooks))
}

// GeminiForRun does the same for gemini.
func GeminiForRun(settings []byte) (string, error) {
	return forRun(settings, geminiHooks().add(runCommand), editJSON(func(d *document, top *hujson.Object) error {
		config, err := ensure[*hujson.Object](d, top, 1, "hooksConfig", "{}")
		if err == nil {
			d.set(config, 2, "enabled", "true")
		}
		return err
	}))
}

func inTurn(text string, changes ...func(string) (string, error)) (_ string, err error) {
	for _, change := range changes {
		if text, err = change(text); err != nil {
			break
		}
	}
	return text, err
}

// forRun returns plain JSON on one line.
func forRun(settings []byte, changes ...func(string) (string, error)) (string, error) {
	text, err := encodingOf(settings).NewDecoder().String(string(settings))
	if err == nil {
		text, err = inTurn(text, changes...)
	}
	if err != nil {
		return "", err
	}
	plain, err := hujson.Minimize([]byte(text))
	return string(plain), err
}
