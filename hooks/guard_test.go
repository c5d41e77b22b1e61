package hooks

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sdj/hooks/shell"
	"sdj/testrepo"
)

func TestMain(m *testing.M) { testrepo.Main(m) }

func guardWith(rules ...Rule) Guard {
	return Guard{Settings: func(string) Settings { return Settings{File: "guard.yaml", RulesFile: "rules.yaml", Rules: rules} }}
}

// HOOK-006: each recorded payload passes, and is read well enough for a rule to stop it.
func TestRecordedPayloads(t *testing.T) {
	names, _ := filepath.Glob("testdata/payloads/*.json")
	if len(names) == 0 {
		t.Fatal("no payloads")
	}
	payloads := map[string]string{}
	for _, name := range names {
		data, err := os.ReadFile(name)
		if err != nil {
			t.Fatal(err)
		}
		payloads[filepath.Base(name)] = string(data)
	}
	dir := t.TempDir()
	t.Chdir(dir) // opencode's have no cwd
	strict := guardWith(Rule{ID: "nothing", Verdict: shell.Deny, Commands: [][]string{{"git", "status"}}, Paths: []string{"hello.txt", "*.ipynb"}})
	for name, payload := range payloads {
		payload = strings.ReplaceAll(payload, "/home/dev/Projects/app", dir)
		if reply := guardWith().Answer(strings.NewReader(payload)); reply != (Reply{}) {
			t.Errorf("%s: %+v", name, reply)
		}
		has := func(word string) bool { return strings.Contains(strings.ToLower(name), word) }
		acts := (has("pretool") || has("before")) && !has("agent.") && !has("-agent") && !has("-read") || has("pretooluse-write")
		reply := strict.Answer(strings.NewReader(payload))
		if reply.Denied != acts || strings.Contains(reply.Stderr, "[nothing]") != acts {
			t.Errorf("%s under a rule: %+v", name, reply)
		}
		if inJSON := gjson.Get(reply.Stdout, "permissionDecision").Str == "deny"; inJSON != (acts && has("copilot")) {
			t.Errorf("%s: standard output is %q", name, reply.Stdout)
		}
	}
}

// HOOK-001: input that cannot be read denies.
func TestUnreadableInputDenies(t *testing.T) {
	for _, payload := range []string{
		"", "null", "[]", "{}", "ls", `{"tool_name":"Bash"`, strings.Repeat("[", 1<<20),
		`{"hook_event_name":"PreToolUse"}`,
		`{"tool_name":"Bash","tool_input":{"command":7}}`,
		`{"tool_name":"Write","tool_input":{}}`,
		`{"tool_name":"apply_patch","tool_input":{}}`,
		`{"tool_name":"Write","tool_input":{"file_path":"` + strings.Repeat("a/", maxPath) + `"}}`,
		`{"tool_name":"apply_patch","tool_input":"` + strings.Repeat(`*** Add File: a\n`, maxEdits+1) + `"}`,
		`{"tool_name":"apply_patch","tool_input":"` + strings.Repeat(`*** Add File: `+strings.Repeat("a/", 1000)+`\n`, 5000) + `"}`,
		`{"tool_name":"Bash","tool_input":{"command":[` + strings.Repeat(`"",`, shell.MaxSize/3) + `""]}}`,
		`{"tool_name":"Bash","tool_input":{"command":"rm {a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}{a,b}*"}}`,
		`{"tool_name":"Read"}` + strings.Repeat(" ", payloadLimitMiB<<20),
	} {
		if reply := guardWith().Answer(strings.NewReader(payload)); !reply.Denied || !strings.Contains(reply.Stderr, "unreadable-input") {
			t.Errorf("%.60q: %+v", payload, reply)
		}
	}
}

// HOOK-001: so does a crash.
func TestACrashDenies(t *testing.T) {
	g := Guard{Settings: func(string) Settings { panic("boom") }}
	reply := g.Answer(strings.NewReader(`{"toolName":"bash","toolArgs":"{\"command\":\"ls\"}"}`))
	if !reply.Denied || !strings.Contains(gjson.Get(reply.Stdout, "permissionDecisionReason").Str, "boom") {
		t.Errorf("%+v", reply)
	}
}

func TestUnknownEventsAndToolsPass(t *testing.T) {
	for _, payload := range []string{
		`{"hook_event_name":"Later","tool_name":"Bash"}`,
		`{"hook_event_name":"PreToolUse","tool_name":"mcp__x","tool_input":{"command":{"a":1}}}`,
		`{"sessionId":"1","prompt":"hello"}`,
	} {
		if reply := guardWith().Answer(strings.NewReader(payload)); reply != (Reply{}) {
			t.Errorf("%s: %+v", payload, reply)
		}
	}
}
