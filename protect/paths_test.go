package protect

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sdj/testrepo"
)

func newPaths(t *testing.T, opts PathOptions) *Paths {
	t.Helper()
	paths, err := NewPaths(opts)
	if err != nil {
		t.Fatal(err)
	}
	return paths
}

func expectProtected(t *testing.T, paths *Paths, protected, free string) {
	t.Helper()
	for name := range strings.FieldsSeq(protected) {
		if !paths.Protected(name) || !paths.Protected(strings.ToUpper(name)) {
			t.Errorf("%s is not protected", name)
		}
	}
	for name := range strings.FieldsSeq(free) {
		if paths.Protected(name) {
			t.Errorf("%s is protected", name)
		}
	}
}

// SEC-002
func TestProtectedPaths(t *testing.T) {
	paths := newPaths(t, PathOptions{Extra: []string{"deploy", "svc/*/prod/**", "**/*.tf"}, HooksDir: "/r/tools/[hooks]", Root: "/r"})
	expectProtected(t, paths, `.specdojo/a/b.yaml governance/rules.yaml .worktreeinclude package.json a/b/package.json a/.npmrc a/.envrc
		lefthook.yml .lefthook-local.toml .config/lefthook-local.jsonc .lefthook/pre-commit/x .lefthook-local/x .husky/_/h
		.pre-commit-config.yaml .commitlintrc .commitlintrc.json commitlint.config.mjs .gitmodules .github/workflows/ci.yml
		.github/actions/a/action.yml .gitlab-ci.yml .circleci/config.yml .buildkite/p.yml .ci/run Jenkinsfile azure-pipelines.yml
		.claude/settings.local.json .claude/hooks/x .mcp.json .codex/config.toml .gemini/x opencode.jsonc .opencode/x .github/hooks/x
		.github .github/workflows .claude .config governance .huſky/x
		deploy/a/b svc/a/prod/x svc/a/prod a/b/main.tf tools/[hooks]/pre-commit tools`,
		`README.md Makefile .github/CODEOWNERS .claude/agents/a.md .config/other governance/notes.md package-lock.json
		src/.ci.go deployment svc/README.md tools/other.sh docs/lefthook.yml`)
	if _, err := NewPaths(PathOptions{Extra: []string{"a/[b"}}); err == nil {
		t.Error("a malformed glob was accepted")
	}
}

// SEC-002: the script that a check names is protected, and its data is not.
func TestScriptsOfCommands(t *testing.T) {
	for _, c := range []struct{ command, shell, protected, free string }{
		{"./check.sh out.txt", "", "check.sh", "out.txt"},
		{"bash -euo pipefail scripts/t.sh a.txt", "", "scripts/t.sh scripts", "pipefail a.txt scripts/u.sh"},
		{"python3.12 -W error tools/x.py", "", "tools/x.py", "error"},
		{"env -u B A=1 timeout -s KILL 5 ./x", "", "x", "KILL 5"},
		{"uv run python t.py", "", "t.py", ""},
		{"go run tools/check.go data.txt", "", "tools/check.go", "data.txt"},
		{"make test", "", "Makefile GNUmakefile", "test sub/Makefile"},
		{"make -j4 -C sub -f ci.mk", "", "sub/ci.mk", "Makefile"},
		{"make --directory=sub", "", "sub/makefile", "Makefile"},
		{"sh -ec", `. ./env.sh; A=1 "./x.sh" | grep -q ok a.txt && (cd web && make)`, "env.sh x.sh web/Makefile", "a.txt ok"},
		{"bash -c", `"$PWD/t.sh" > out.txt`, "t.sh", "out.txt"},
		{"go test ./...", "", "", "... a.go"},
		{"test -f out.txt", "", "", "out.txt"},
		{"pytest tests/", "", "", "tests tests/a.py"},
		{"python -m pytest tests/a.py", "", "", "pytest tests/a.py"},
		{"node --test a.test.js", "", "", "a.test.js"},
		{"node tools/check", "", "tools/check.js tools/check/index.js", "tools/other.js"},
		{"sh -n product.sh", "", "", "product.sh"},
		{"bun test a.ts", "", "", "test a.ts"},
		{"/usr/bin/true", "", "", "usr/bin/true"},
	} {
		t.Run(c.command, func(t *testing.T) {
			argv := strings.Fields(c.command)
			if c.shell != "" {
				argv = append(argv, c.shell)
			}
			expectProtected(t, newPaths(t, PathOptions{Commands: [][]string{argv}}), c.protected, c.free)
		})
	}
}

// SEC-002
func TestScanSeesEveryKindOfChange(t *testing.T) {
	paths := newPaths(t, PathOptions{Commands: [][]string{{"./check.sh"}}})
	for change, want := range map[string]string{
		"touch -t 200001010000 package.json; echo x > src/a.go; mkdir .codex": "",
		"echo x >> package.json":                                "package.json",
		"chmod +x package.json":                                 "package.json",
		"mv package.json Package.JSON":                          "Package.JSON package.json",
		"echo .envrc > .gitignore; echo x > .envrc":             ".envrc",
		"mkfifo .npmrc":                                         ".npmrc",
		"ln -s .ci .ci":                                         ".ci",
		"echo x >> src/real.sh":                                 "src/real.sh",
		"echo x > tools/new; echo x > src/other":                "tools/new",
		"mkdir -p e/workflows; >e/workflows/a; ln -s e .github": ".github e/workflows/a",
	} {
		repo := testrepo.Empty(t)
		repo.Shell("mkdir src tools .claude; echo {} > package.json; > src/real.sh; ln -s src/real.sh check.sh; ln -s ../tools .claude/hooks; ln -s . tools/loop")
		before := scanThroughJSON(t, paths, repo.Dir)
		repo.Shell(change)
		if got := strings.Join(Changed(before, scanThroughJSON(t, paths, repo.Dir)), " "); got != want {
			t.Errorf("%s: changed %q, want %q", change, got, want)
		}
	}
}

func scanThroughJSON(t *testing.T, paths *Paths, dir string) (restored Fingerprint) {
	t.Helper()
	found, err := paths.Scan(dir)
	if err != nil {
		t.Fatal(err)
	}
	saved, _ := json.Marshal(found)
	if err := json.Unmarshal(saved, &restored); err != nil {
		t.Fatal(err)
	}
	return restored
}

// GIT-002
func TestOutside(t *testing.T) {
	globs := []string{"docs", "./lib/", "src/*.go", "app/[id]", "pkg/*/"}
	outside := []string{"docs2/a", "src/sub/a.go", "src/a.md", "Docs/a"}
	changed := append([]string{"docs", "docs/a/b", "lib/x", "src/a.go", "app/[id]/page.tsx", "pkg/a/b/c"}, outside...)
	if got := Outside(globs, changed); !slices.Equal(got, outside) {
		t.Errorf("outside: %q", got)
	}
	if got := append(Outside(nil, changed), Outside([]string{"."}, changed)...); got != nil {
		t.Errorf("outside everything: %q", got)
	}
}

// SEL-001
func TestOverlap(t *testing.T) {
	for pair, want := range map[string]bool{
		"a/*.go b/**": false, "src/*.go src/*.md": false, "a.txt b.txt": false, "src/a* src/b*": false, "**/*.go **/*.md": false,
		"src src/a.go": true, "**/*.go src/**": true, "src/a* src/*b": true, "{a/b,c}/** a/b/x": true, "*.go src/*.go": false,
	} {
		a, b, _ := strings.Cut(pair, " ")
		if Overlap([]string{a}, []string{b}) != want || Overlap([]string{b}, []string{a}) != want {
			t.Errorf("%s: want %v", pair, want)
		}
	}
}

// SEL-001: two globs that cover the same path always overlap.
func TestOverlapIsConservative(t *testing.T) {
	joined := func(parts ...string) *rapid.Generator[[]string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 1, 3), func(s []string) []string { return []string{strings.Join(s, "/")} })
	}
	glob := joined("a", "ab", "*", "**", "a*", "*b", "{a,b}", "{a/b,ab}", "[ab]", "?")
	rapid.Check(t, func(t *rapid.T) {
		a, b := glob.Draw(t, "a"), glob.Draw(t, "b")
		for _, name := range rapid.SliceOfN(joined("a", "b", "ab"), 20, 20).Draw(t, "paths") {
			if Outside(a, name) == nil && Outside(b, name) == nil && !Overlap(a, b) {
				t.Fatalf("both cover %s", name)
			}
		}
	})
}
