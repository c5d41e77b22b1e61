package shell_test

import (
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sdj/hooks/shell"
)

// The commands in these tests are classified, never run.

const project = "/home/dev/Projects/app"

func devContext() shell.Context {
	return shell.Context{
		Cwd: project, Project: project, Home: "/home/dev", TempDirs: []string{"/tmp"},
		Repository: repository{branch: "feature", trunk: "main"}.anywhere,
	}
}

type repository struct{ branch, trunk, upstream string }

func (r repository) anywhere(string) shell.Repository { return r }
func (r repository) Branch() string                   { return r.branch }
func (r repository) DefaultBranch() string            { return r.trunk }

func (r repository) Setting(key string) string {
	if strings.HasSuffix(key, ".merge") {
		return r.upstream
	}
	return ""
}

func (r repository) MayHaveRef(name string) bool { return name == r.branch }

type labelled struct{ Command, Expect, Rule string }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func readCases(t testing.TB, name string) (cases []labelled) {
	data, err := os.ReadFile(filepath.Join("testdata", name))
	must(t, err)
	var c labelled
	for line := range strings.SplitSeq(strings.TrimSpace(string(data)), "\n") {
		switch label, isLabel := strings.CutPrefix(line, "== "); {
		case filepath.Ext(name) == ".jsonl":
			must(t, json.Unmarshal([]byte(line), &c))
			cases = append(cases, c)
		case isLabel:
			c.Expect, c.Rule, _ = strings.Cut(label, " ")
		case !strings.HasPrefix(line, "#"):
			for c.Command = range strings.SplitSeq(strings.ReplaceAll(line, "⏎", "\n"), " ;; ") {
				cases = append(cases, c)
			}
		}
	}
	return cases
}

func expect(t *testing.T, ctx shell.Context, cases ...labelled) (right int) {
	t.Helper()
	for _, c := range cases {
		got := shell.Analyze(c.Command, ctx)
		if got.Verdict().String() != c.Expect || c.Expect != "allow" && got.Findings[0].Rule != c.Rule {
			t.Errorf("%.200q: want %s %s, got %v", c.Command, c.Expect, c.Rule, got.Findings)
			continue
		}
		right++
	}
	return right
}

// HOOK-001
func TestLabelledCommands(t *testing.T) {
	for _, name := range []string{"commands.jsonl", "cases.txt", "second.txt", "syntax.txt"} {
		cases := readCases(t, name)
		t.Logf("%s: %d of %d", name, expect(t, devContext(), cases...), len(cases))
	}
}

// HOOK-002
func TestUnderRunner(t *testing.T) {
	ctx := devContext()
	ctx.UnderRunner = true
	for _, args := range []string{"commit -m x", "stash", "stash pop", "config a.b c", "add .", "switch x", "push", "branch x", "tag v1", "mv a b", "refs delete refs/heads/x", "lfs install --local"} {
		expect(t, ctx, labelled{"git " + args, "deny", "git-read-only"})
	}
	for _, args := range []string{"status", "stash list", "stash show", "config a.b", "branch -a", "tag -l 'v*'", "remote -v", "apply x", "-C /tmp/x commit", "init /tmp/x -b main",
		"--git-dir=/tmp/x/.git commit", "config -f /tmp/x a.b c", "refs list"} {
		expect(t, ctx, labelled{"git " + args, "allow", ""})
	}
	for _, command := range []string{"npx lefthook install", "npx husky", "gh pr checkout 3", "cd /tmp/x && git --git-dir=" + project + "/.git commit"} {
		expect(t, ctx, labelled{command, "deny", "git-read-only"})
	}
	expect(t, ctx, labelled{`rm -rf "$X"`, "deny", "rm-outside"})
}

// HOOK-001
func TestBranchesComeFromTheContext(t *testing.T) {
	ctx := devContext()
	ctx.Repository = repository{branch: "feature", trunk: "trunk", upstream: "trunk"}.anywhere
	for _, command := range []string{"git merge origin/trunk", "git pull", "git merge @{u}"} {
		expect(t, ctx, labelled{command, "deny", "merge-main"})
	}
	ctx.Repository = repository{branch: "trunk", trunk: "trunk", upstream: "trunk"}.anywhere
	expect(t, ctx, labelled{"git merge origin/trunk; git pull; git pull --rebase", "allow", ""})
	for _, leave := range []string{"gh pr checkout 3", "git switch -d", "git switch --force-create x", "git rebase trunk x", "git stash branch x", "git worktree add .wt/x && cd .wt/x/src"} {
		expect(t, ctx, labelled{leave + " && git merge trunk", "deny", "merge-main"})
	}
	ctx.Repository = nil
	expect(t, ctx, labelled{"git merge main", "deny", "merge-main"})
}

// HOOK-001
func TestZsh(t *testing.T) {
	ctx := devContext()
	ctx.LookupEnv = func(name string) (string, bool) { return "/bin/zsh", name == "SHELL" }
	expect(t, ctx, labelled{"ls -d **/*.ts(N); rm -rf dist/*(/); print -l ${(s/:/)PATH}", "allow", ""},
		labelled{`print ${(f)"$(git push -f)"}`, "deny", "force-push"}, labelled{"() { git push -f }", "deny", "force-push"},
		labelled{"rm -rf ~/*(N)", "deny", "rm-outside"}, labelled{"echo 'open", "deny", "unreadable"})
}

// HOOK-001
func TestProjectInTempWithALinkOut(t *testing.T) {
	root, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	dir := root + "/tmp/app"
	must(t, os.MkdirAll(dir, 0o755))
	must(t, os.Symlink(root, dir+"/link"))
	must(t, os.WriteFile(dir+"/Makefile", nil, 0o644))
	must(t, os.Mkdir(dir+"/src", 0o755))
	must(t, os.Mkdir(dir+"/docs", 0o755))
	for link, target := range map[string]string{"/tmp/out": root, "/tmp/in": dir, "/alias": dir, "/temp": root + "/tmp"} {
		must(t, os.Symlink(target, root+link))
	}
	ctx := shell.Context{Cwd: dir, Project: dir, TempDirs: []string{root + "/temp"}, Repository: repository{branch: "docs"}.anywhere}
	for _, target := range []string{".", ".git", "../*", "link/", "link/x", "link/new/x", "../out/x", "../in/", "../in/.git"} {
		expect(t, ctx, labelled{"rm -rf " + target, "deny", "rm-outside"})
	}
	expect(t, ctx, labelled{"rm -rf link ../other ../in ../../alias/src ../../temp/x", "allow", ""},
		labelled{"git checkout src", "deny", "discard-work"}, labelled{"git checkout docs", "allow", ""},
		labelled{"git checkout Makefile", "deny", "discard-work"}, labelled{"git checkout next.js", "allow", ""})
}

// HOOK-006
func TestUserRules(t *testing.T) {
	ctx := devContext()
	ctx.UserRules = []shell.UserRule{
		{ID: "no-apply", Program: "terraform", Words: []string{"apply"}},
		{ID: "careful", Program: "npm", Words: []string{"publish"}, Verdict: shell.Warn},
	}
	expect(t, ctx, labelled{"npm publish; sudo terraform -chdir=x apply", "deny", "no-apply"},
		labelled{"npm publish", "warn", "careful"}, labelled{"terraform plan; echo terraform apply", "allow", ""})
}

// HOOK-003: the spec gate relies on the visible changes.
func TestChangesAndCommands(t *testing.T) {
	got := shell.Analyze("cd d; echo >a 2>/dev/null; mv b e/; rm -r c*; sed -i s/x/y/ f; patch -p1 <<E\n--- a/g\n+++ b/g\nE\nsudo git -C .. sdj x", devContext())
	var changes []string
	for _, c := range got.Changes {
		changes = append(changes, fmt.Sprintf("%s glob=%t removes=%t", strings.TrimPrefix(c.Path, project), c.Glob, c.Removes))
	}
	want := []string{
		"/d/a glob=false removes=false", "/d/b glob=false removes=true", "/d/e/b glob=false removes=false",
		"/d/c* glob=true removes=true", "/d/f glob=false removes=false", "/d/g glob=false removes=false",
	}
	if !slices.Equal(changes, want) {
		t.Errorf("got %q, want %q", changes, want)
	}
	if last := got.Commands[len(got.Commands)-1]; last.Program != "git" || !slices.Equal(last.Args, []string{"sdj", "x"}) || last.Dir != project {
		t.Errorf("last command: %+v", last)
	}
}

// HOOK-001
func TestLimits(t *testing.T) {
	r := strings.Repeat
	for name, c := range map[string]labelled{
		"heredoc":     {Command: "cat > x <<E\n" + r("a line with $HOME and rm -rf /\n", 70_000) + "E", Expect: "allow"},
		"script":      {Command: "bash <<'E'\n" + r("echo some words on a line\n", 45_000) + "E", Expect: "allow"},
		"long chain":  {Command: r("true && ", 20_000) + "true", Expect: "allow"},
		"size":        {Command: r("a", 9<<20)},
		"pipes":       {Command: r("a|", 4<<20-1) + "a"},
		"subshells":   {Command: r("( ", 2<<20)},
		"substitutes": {Command: r("$(", 2<<20)},
		"arithmetic":  {Command: "echo $((" + r("1+", 200_000) + "1))"},
		"wrappers":    {Command: r("sudo ", 200) + "ls"},
		"braces":      {Command: "echo " + r("{a,b}", 40)},
		"doubling":    {Command: "a=x;" + r("a=$a$a;", 60)},
		"loops":       {Command: r("for a in 1 2 3 4 5 6 7 8; do ", 20) + "ls" + r("; done", 20)},
	} {
		if c.Expect == "" {
			c.Expect, c.Rule = "deny", "too-complex"
		}
		t.Run(name, func(t *testing.T) { expect(t, devContext(), c) })
	}
}

// HOOK-001
func TestCrashDenies(t *testing.T) {
	ctx := devContext()
	ctx.LookupEnv = func(string) (string, bool) { panic("broken") }
	expect(t, ctx, labelled{"echo $X", "deny", "unreadable"})
}

func FuzzAnalyze(f *testing.F) {
	for _, c := range readCases(f, "cases.txt") {
		f.Add(c.Command)
	}
	f.Fuzz(func(t *testing.T, command string) {
		for _, finding := range shell.Analyze(command, devContext()).Findings {
			if strings.Contains(finding.Reason, "the analysis crashed") {
				t.Fatal(finding.Reason)
			}
		}
	})
}
