package install

import (
	"strings"
	"testing"
)

// format is one kind of file.
type format struct {
	add, remove func(string) (string, error)
	samples     []string
}

// isSubsequence holds when text was only added to.
func isSubsequence(short, long string) bool {
	for _, c := range long {
		short = strings.TrimPrefix(short, string(c))
	}
	return short == ""
}

// Installing only adds, can be repeated, and can be undone without a receipt.
func TestEdits(t *testing.T) {
	for name, f := range map[string]format{
		"settings": {claudeHooks().add(guardCommand), editJSON(removeHooks), []string{
			"", `{"model":"a"}`, `{"permissions":{"allow":[` + strings.Repeat(`"Bash(echo \"[)",`, 300) + `"Read"]}}`, "{\n\t\"z\": 1, // why\n\t\"a\": [1,2] // last\n}\n",
			"{\n    \"hooks\": {\n        \"PreToolUse\": [\n            {\"matcher\": \"Bash\", \"hooks\": [{\"command\": \"mine\"}]}\n        ]\n    }\n}\n",
		}},
		"json": {editJSON(addJSONCheck), editJSON(removeJSONCheck), []string{
			`{"colors":false}`, `{"pre-commit":{"commands":{"a":{"run":"a"}}}}`, `{"pre-commit":{"jobs":[{"run":"a"}]}}`,
		}},
		"toml": {addTOMLCheck, removeTOMLCheck, []string{
			"# mine\ncolors = false\n", "[pre-commit.commands.a]\nrun = 'a'\n", "[pre-commit]\njobs = [{run = 'a'}]\n",
		}},
		"yaml": {addYAMLCheck, removeYAMLCheck, []string{
			"", "# only a comment\n", "---\ncolors: false\n...\n", "pre-commit:\n    parallel: true\n",
			"pre-commit:\n  jobs: # why\n  # first\n  - run: a\npre-push:\n  jobs:\n  - run: b\n",
			"pre-commit:\n    commands:\n        a:\n            run: |\n                a\n",
			"pre-commit:\n  commands:\n    sdj: {run: a}\n", "pre-commit: {jobs: [{run: é}]}\n", "pre-commit:\n  commands: {a: {run: a}}\n",
		}},
	} {
		for _, sample := range f.samples {
			for _, text := range []string{sample, strings.ReplaceAll(sample, "\n", "\r\n")} {
				added, err := f.add(text)
				if err != nil || !strings.Contains(added, "git sdj ") || !isSubsequence(text, added) {
					t.Errorf("%s: %q became %q, %v", name, text, added, err)
				}
				if strings.Contains(text, "\r") && strings.Count(added, "\r") != strings.Count(added, "\n") {
					t.Errorf("%s: mixed line ends in %q", name, added)
				}
				if again, err := f.add(added); again != added {
					t.Errorf("%s: a second time, %q became %q, %v", name, added, again, err)
				}
				if removed, err := f.remove(added); removed != text {
					t.Errorf("%s: %q came back as %q, %v", name, text, removed, err)
				}
			}
		}
	}
}

func TestEmptyYAMLValues(t *testing.T) {
	for _, text := range []string{"pre-commit:", "pre-commit: ~ # later\n", "pre-commit: {}\n", "pre-commit:\n  jobs: []\n", "pre-commit:\n  jobs:\n", "{}", "---\n"} {
		if added, err := addYAMLCheck(text); err != nil || !isCheck(added) {
			t.Errorf("%q became %q, %v", text, added, err)
		}
	}
}

func TestRefusals(t *testing.T) {
	for _, text := range []string{"a: [", "- a\n", strings.Repeat("# long\n", 20_000), "base: &b {jobs: [{run: a}]}\npre-commit:\n  <<: *b\n"} {
		if added, err := addYAMLCheck(text); err == nil {
			t.Errorf("%q became %q", text, added)
		}
	}
	for _, text := range []string{"{", "[]", `{"hooks":[]}`, `{"hooks":{"PreToolUse":"x"}}`, strings.Repeat("[", 1<<20), strings.Repeat(`["]",`, 800_000)} {
		if added, err := claudeHooks().add(guardCommand)(text); err == nil {
			t.Errorf("%.20q became %q", text, added)
		}
	}
}

func TestKeepsEncoding(t *testing.T) {
	for _, content := range []string{"\xef\xbb\xbf{\"a\":1}", "\xff\xfe{\x00\"\x00a\x00\"\x00:\x001\x00}\x00"} {
		added, err := transform([]byte(content), editJSON(pinHooks))
		removed, _ := transform(added, editJSON(unpinHooks))
		if err != nil || len(added) <= len(content) || string(removed) != content {
			t.Errorf("%q became %q and then %q, %v", content, added, removed, err)
		}
	}
}
