package config

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"
)

func load(t *testing.T, members, defaults string) (*Config, error) {
	t.Helper()
	root := t.TempDir()
	if err := os.Mkdir(filepath.Join(root, ".specdojo"), 0o755); err != nil {
		t.Fatal(err)
	}
	for name, text := range map[string]string{MembersFile: members, DefaultsFile: defaults} {
		if err := os.WriteFile(filepath.Join(root, name), []byte(text), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	return Load(root)
}

func TestDefaultsWithoutFiles(t *testing.T) {
	c, err := Load(t.TempDir())
	if err != nil || c.Parallel != 4 || c.Timeout.Duration != 45*time.Minute || c.MaxRepairs != 2 || c.Land != LandMerge || c.Sandbox.Mode != SandboxAuto {
		t.Fatalf("got %+v, %v", c, err)
	}
}

func TestEveryKey(t *testing.T) {
	c, err := Load("testdata/full")
	if err != nil {
		t.Fatal(err)
	}
	opus, _ := c.Members.Find("OPUS")
	sam, _ := c.Members.HumanByEmail("Sam@example.com")
	policy, day := c.LimitPolicy("codex", true), time.Date(2027, 3, 1, 23, 0, 0, 0, time.Local)
	for name, ok := range map[string]bool{
		"members":       sam.Nickname == "sam" && opus.Proficiency == Expert && *opus.Priority == 1,
		"zero repairs":  c.MaxRepairs == 0,
		"commands":      slices.Equal(c.Verify[0], Command{"npm", "test"}) && slices.Equal(c.Verify[1], Command{"sh", "-c", "a && b"}),
		"policy set":    policy.MaxAttempts == 5 && policy.Cooldown["overloaded"] == 30,
		"policy kept":   policy.MaxWait == 10*time.Minute && policy.Cooldown["rate_limit"] == 900,
		"providers":     c.Providers["codex"].MaxConcurrency == 2 && c.Providers["local"].RateLimitDetection.ExitCodes[0] == 75,
		"commit":        c.CommitMessage.Format("a", "use {id}", "p", "m") == "feat(a): use {id}",
		"last day":      c.Exception("SEC-001", "opus", day) != nil,
		"expired":       c.Exception("SEC-001", "opus", day.Add(2*time.Hour)) == nil,
		"other members": c.Exception("SEC-001", "second", day) == nil,
	} {
		if !ok {
			t.Errorf("%s: got %+v", name, c)
		}
	}
}

func TestOnlyAnExplicitEmptyVerifyLandsUnchecked(t *testing.T) {
	for text, runnable := range map[string]bool{"": false, "verify:": false, "verify: []": true, "verify: make test": true} {
		c, err := load(t, "", text)
		if err != nil || (c.CheckRunnable() == nil) != runnable {
			t.Errorf("%q: runnable should be %v (%v)", text, runnable, err)
		}
	}
}

// CFG-001, CFG-002, SEC-001
func TestRefusals(t *testing.T) {
	token := "ghp_" + strings.Repeat("aB3xY9", 6)
	for _, c := range []struct{ members, defaults, want string }{
		{"", "\nparallle: 2", `exec-defaults.yaml:2: unknown key "parallle"; the nearest known key is "parallel"`},
		{"", "parallel: 0", "from 1"},
		{"", "timeout: 45", "with a unit"},
		{"", "protect: ['a/[']", "not a glob"},
		{"", "protect: [deploy/**, '!deploy/README']", "negated"},
		{"", "verify:\n  npm run 'lint'\n  npm test\n", ":1: CFG-001: the lines of verify would be joined"},
		{"", "setup: >\n  npm ci\n  make\n", "would be joined"},
		{"", "verify: [make, test]", "is an argument"},
		{"", "verify: [sh, -c, make]", "is an argument"},
		{"", "reporter: nobody", "not an agent"},
		{"", "commit_message: 'x {titel}'", "{titel}"},
		{"", "exceptions: [{rule: SEC-001, member: a}]", "needs all of"},
		{"", "verify: [go vet && go test]", "CFG-001"},
		{"", "setup: [[a, '|', b]]", "CFG-001"},
		{"", "verify: []\n# " + token, ":2: CFG-002"},
		{"", token + ": [", ":1: CFG-002"},
		{"", "verify: [tool --config=/home/sam/x]", ":1: CFG-002"},
		{"members: [{nickname: a, command: [/Users/sam/bin/a]}]", "", "CFG-002"},
		{"members: [{nickname: a, provider: claude, command: [x]}]", "", "only `provider: custom`"},
		{"members: [{nickname: a, provider: custom}]", "", "has no command"},
		{"members: [{nickname: a, type: agent}]", "", "has no provider"},
		{"members:\n- {nickname: a, type: human}\n- {nickname: A, type: human}", "", "already used on line 2"},
	} {
		_, err := load(t, c.members, c.defaults)
		if err == nil || !strings.Contains(err.Error(), c.want) || strings.Contains(err.Error(), token) {
			t.Errorf("%s%s: got %v, want %q", c.members, c.defaults, err, c.want)
		}
	}
}

func TestOneCommandNeedsNoDash(t *testing.T) {
	for _, text := range []string{"verify:\n  make test", "verify: >\n  make test\n", `verify: "a \"b c\""`, "verify: 'a ''b'' c'", "verify: |\n  a \\\n  b\n", `{"verify": "a \u00e9"}`} {
		if c, err := load(t, "", text); err != nil || len(c.Verify) != 1 {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestAFileEndingInYmlIsNotPassedOver(t *testing.T) {
	for _, name := range []string{MembersFile, DefaultsFile, GuardFile, "governance/rules.yaml"} {
		root := t.TempDir()
		path := filepath.Join(root, strings.Replace(name, ".yaml", ".yml", 1))
		if err := errors.Join(os.Mkdir(filepath.Dir(path), 0o755), os.WriteFile(path, nil, 0o644)); err != nil {
			t.Fatal(err)
		}
		_, err := Load(root)
		if said := fmt.Sprint(err, LoadGuard(root).Problems); !strings.Contains(said, "rename it to "+name) {
			t.Errorf("%s: %s", name, said)
		}
	}
}

// CFG-002 is about someone's home, not about every directory of that name.
func TestPortablePathsPass(t *testing.T) {
	for _, path := range []string{"src/home/page/**", "./home/x", "~/.gradle", "$HOME/x", "/home/linuxbrew/.linuxbrew/bin/x", "/rootfs/x", "https://example.com/home/x"} {
		if err := refuseHomePath(path); err != nil {
			t.Errorf("%s: %v", path, err)
		}
	}
}

// CFG-001
func TestSplitting(t *testing.T) {
	t.Setenv("HOME", "/h")
	for line, want := range map[string]Command{
		`a "b c" 'd $e' f\ g "h\"\n" ""`: {"a", "b c", "d $e", "f g", `h"\n`, ""},
		`a *.go {x,y} {model} $`:         {"a", "*.go", "{x,y}", "{model}", "$"},
		"CI=1 time a \\\n b":             {"env", "CI=1", "time", "a", "b"},
		`~/bin/a -run 'A|B'`:             {"/h/bin/a", "-run", "A|B"},
		"a $B":                           nil, `a "$(b)"`: nil, "a `b`": nil, "a >out": nil, "a 2>&1": nil, "a;b": nil,
		"a &": nil, "a\nb": nil, "a||b": nil, "a 'b": nil, "": nil, "# a": nil, "A=1": nil, "(a)": nil, "()": nil,
	} {
		var got Command
		if err := got.UnmarshalText([]byte(line)); !slices.Equal(got, want) || (err != nil) != (want == nil) {
			t.Errorf("%q: got %q, %v", line, []string(got), err)
		}
	}
}

// A printed command reads back as the same words.
func TestStringRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := append(Command{"program"}, rapid.SliceOf(rapid.StringMatching(`x[ -~é]{0,8}`)).Draw(t, "args")...)
		var got Command
		if err := got.UnmarshalText([]byte(want.String())); err != nil || !slices.Equal(got, want) {
			t.Fatalf("got %q, %v", []string(got), err)
		}
	})
}
