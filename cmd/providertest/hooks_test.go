//go:build providers

package providertest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"sdj/testrepo/mockmodel"
)

// HOOK-002: a run guards its agent, with nothing installed.
func TestRunIsGuarded(t *testing.T) {
	eachCLI(t, func(t *testing.T, c cli) {
		p := newProject(t, c, c.shell("chmod 777 base.txt"), c.write("lefthook.yml", "colors: false"), c.write("new.txt", "greetings"), mockmodel.Say("Done."))
		p.sdj(0, "run", "-m", "Write a greeting")

		p.told(0, "chmod-777")
		p.told(1, "SEC-002")
		if got := p.Git("diff", "--name-only", "main^", "main"); got != "new.txt" {
			t.Errorf("landed %q", got)
		}
	})
}

// conversation is a project with the hooks installed, where the user's own settings switch all hooks off.
func conversation(t *testing.T, script ...mockmodel.Step) *project {
	t.Parallel()
	p := newProject(t, claude(), script...)
	p.At(p.home).Write(".claude/settings.json", `{"disableAllHooks": true}`)
	p.Write(".claude/agents/orchestrator.md", "---\nname: orchestrator\ndescription: Leads the work.\n---\nLead.\n")
	p.sdj(0, "hooks", "install")
	return p
}

func claude() cli { return cliNamed("claude") }

// talk allows every tool that the scripts use, so that only a hook can stop one.
func (p *project) talk(prompt string) {
	p.t.Helper()
	program, _ := filepath.Abs("../../bin/clis/node_modules/.bin/claude")
	if stdout, stderr, status := p.start(program, "-p", prompt, "--permission-mode", "acceptEdits", "--allowedTools", "Bash(chmod *)", "Agent"); status != 0 {
		p.t.Fatalf("claude: exit status %d\n%s%s", status, stdout, stderr)
	}
}

// heard requires that some request to the model holds the text.
func (p *project) heard(text string) {
	p.t.Helper()
	if !slices.ContainsFunc(p.model.Requests(), func(r mockmodel.Request) bool { return strings.Contains(r.Body, text) }) {
		p.t.Errorf("the model never heard %q", text)
	}
}

func (p *project) expectMode(name string, want os.FileMode) {
	p.t.Helper()
	if info, err := os.Stat(filepath.Join(p.Dir, name)); err != nil || info.Mode().Perm() != want {
		p.t.Errorf("%s: got %+v, %v; want the mode %v", name, info, err, want)
	}
}

// HOOK-001
func TestClaudeIsDenied(t *testing.T) {
	p := conversation(t, claude().shell("chmod 600 base.txt"), claude().shell("chmod 777 base.txt"))
	p.talk("Change the mode")
	p.told(1, "chmod-777")
	p.expectMode("base.txt", 0o600)
}

// HOOK-001: claude skips a settings file that has a comment.
func TestClaudeWithCommentedSettings(t *testing.T) {
	p := conversation(t, claude().shell("chmod 777 base.txt"))
	p.Write(".claude/settings.json", "// Mine.\n{}\n")
	p.sdj(0, "hooks", "install")
	p.talk("Change the mode")
	p.told(0, "chmod-777")
}

// HOOK-001: a guard that cannot start is no pass.
func TestClaudeWithoutTheBinary(t *testing.T) {
	p := conversation(t, claude().shell("chmod 700 base.txt"))
	if err := os.Remove(filepath.Join(p.path, "git-sdj")); err != nil {
		t.Fatal(err)
	}
	p.talk("Change the mode")
	p.told(0, "is not a git command")
}

// HOOK-003: the gate is shut until the user's skill opens it.
func TestClaudeMeetsTheSpecGate(t *testing.T) {
	p := conversation(t, claude().write("scratch/specs/api.md", "A spec."))
	written := func() bool { _, err := os.Stat(filepath.Join(p.Dir, "scratch/specs/api.md")); return err == nil }
	p.talk("Write the spec")
	p.told(0, "HOOK-003")
	if written() {
		t.Fatal("the spec was written through a shut gate")
	}
	if offered := p.model.Requests()[0].Body; strings.Contains(offered, "sdj-architect") || !strings.Contains(offered, "sdj-plan") {
		t.Error("the model must be offered sdj-plan, and not sdj-architect")
	}
	p.talk("/sdj-architect on")
	if !written() {
		t.Error("the skill did not open the gate")
	}
}

// HOOK-004
func TestClaudeOwesRecords(t *testing.T) {
	launch := func(kind, prompt string) mockmodel.Step {
		return mockmodel.CallJSON("Agent", `{"subagent_type": "`+kind+`", "description": "Work", "prompt": "`+prompt+`", "run_in_background": false}`)
	}
	p := conversation(t, launch("orchestrator", "Lead the first part"), launch("general-purpose", "Build the second part"))
	p.model.Branch("Lead the first part", mockmodel.Say("The first part is led."))
	p.model.Branch("Build the second part", mockmodel.Say("The second part is built."))
	p.talk("Delegate")
	p.told(0, "The first part is led.")
	p.told(1, "HOOK-004")
}

// HOOK-006
func TestClaudeIsWarnedOfBrokenRules(t *testing.T) {
	p := conversation(t, claude().write("governance/rules.yaml", "process_rules:\n  - id: tidy\n    description: Keep it tidy."))
	p.talk("Add a rule")
	p.heard("HOOK-006")
	p.heard("governance/rules.yaml:2")
}

// SEC-002, HOOK-002: the pinned lefthook runs the installed job.
func TestLefthookChecksCommits(t *testing.T) {
	t.Parallel()
	p := newProject(t, claude())
	p.Write("Jenkinsfile", "pipeline {}\n")
	p.sdj(0, "hooks", "install")
	p.Commit("Add the hooks")
	lefthook, _ := filepath.Abs("../../bin/lefthook")
	if stdout, stderr, status := p.start(lefthook, "install"); status != 0 {
		t.Fatal(stdout, stderr)
	}
	for name, stage := range map[string]func(){
		"Jenkinsfile":              func() { p.Git("rm", "Jenkinsfile") },
		".github/workflows/ci.yml": func() { p.Write(".github/workflows/ci.yml", "on: push\n"); p.Git("add", ".github") },
	} {
		p.Git("switch", "-C", "sdj/default/task")
		stage()
		if _, stderr, status := p.start("git", "commit", "-m", "Change CI"); status == 0 || !strings.Contains(stderr, "SEC-002") || !strings.Contains(stderr, name) {
			t.Errorf("%s on a task branch: exit status %d\n%s", name, status, stderr)
		}
		p.Git("switch", "-C", "mine")
		if _, stderr, status := p.start("git", "commit", "-m", "Change CI"); status != 0 || !strings.Contains(stderr, "sdj") {
			t.Errorf("%s on a person's branch: exit status %d\n%s", name, status, stderr)
		}
	}
}
