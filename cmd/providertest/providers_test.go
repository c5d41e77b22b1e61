//go:build providers

package providertest

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sdj/testrepo/mockmodel"
)

// GIT-002, SEC-001: with nothing but `init`, a confined agent edits and runs the check, and its work lands.
func TestLands(t *testing.T) {
	eachCLI(t, func(t *testing.T, c cli) {
		p := newProject(t, c, c.write("new.txt", "greetings"), c.shell("make test"),
			mockmodel.Say("All done.\n"+`SDJ-RESULT: {"status": "done", "summary": "Greeted."}`))
		p.sdj(0, "run", "-m", "Write a greeting")

		p.expect("state", "done")
		p.expect(`results.#(phase=="edit").summary`, "Greeted.")
		if got := p.Git("show", "main:new.txt"); got != "greetings" {
			t.Errorf("landed %q", got)
		}
		if !strings.Contains(p.model.Requests()[0].Body, "Write a greeting") {
			t.Error("the plan did not reach the model")
		}
		p.told(1, "checked base greetings")
		if _, err := os.Stat(filepath.Join(p.home, "escaped")); err == nil {
			t.Error("the check wrote outside the worktree")
		}
		const turns = 3
		p.expect(`results.#(phase=="edit").usage.input_tokens`, fmt.Sprint(turns*mockmodel.InputTokens))
		p.expect(`results.#(phase=="edit").usage.output_tokens`, fmt.Sprint(turns*mockmodel.OutputTokens))
	})
}

// EXE-002: a reviewer can read, and its verdict is recorded. The model also tries to edit,
// which would void the review if the CLI let it.
func TestReviews(t *testing.T) {
	eachCLI(t, func(t *testing.T, c cli) {
		p := newProject(t, c, c.read("Makefile"), c.write("new.txt", "greetings"), c.shell("touch other.txt"),
			mockmodel.Say("Fine.\n"+`SDJ-RESULT: {"status": "done", "summary": "No faults.", "verdict": "pass"}`))
		p.sdj(0, "add", "Review the Makefile", "--mode", "review")
		p.sdj(0, "run")

		p.expect("state", "done")
		p.expect(`results.#(phase=="review").verdict`, "pass")
		p.told(0, "echo checked")
	})
}

// RET-001, RET-003: a limit blocks the task until a time that has a source, or else for a human.
func TestWaitsForReset(t *testing.T) {
	eachCLI(t, func(t *testing.T, c cli) {
		reset := time.Now().Add(3 * time.Hour).Truncate(time.Minute)
		p := newProject(t, c, mockmodel.LimitedUntil(reset))
		p.sdj(4, "run", "--no-wait", "-m", "Write a greeting")

		p.expect("block.reason", c.limitClass)
		if c.tellsReset {
			p.expectResume(reset)
		} else {
			p.expect("block.resume_at", "")
		}
	})
}

// RET-001, RET-003: spent credit waits for a human.
func TestStopsAtQuota(t *testing.T) {
	eachCLI(t, func(t *testing.T, c cli) {
		p := newProject(t, c, mockmodel.OutOfCredit())
		p.sdj(4, "run", "--no-wait", "-m", "Write a greeting")

		p.expect("block.reason", "quota")
		p.expect("block.resume_at", "")
	})
}

// opencode's own events leave its sub-agents out, which would let them spend past --max-cost.
func TestOpencodeCountsSubagents(t *testing.T) {
	t.Parallel()
	c := cliNamed("opencode")
	p := newProject(t, c, mockmodel.Call("task", mockmodel.Args{"description": "Work", "prompt": "Do the part", "subagent_type": "general"}), mockmodel.Say("Done."))
	p.model.Branch("Do the part", c.write("new.txt", "greetings"), mockmodel.Say("The part is done."))
	p.sdj(0, "run", "-m", "Write a greeting")

	const turns = 4
	p.expect(`results.#(phase=="edit").usage.input_tokens`, fmt.Sprint(turns*mockmodel.InputTokens))
}

// expectResume allows for a stated delay, which counts from when the runner reads it.
func (p *project) expectResume(want time.Time) {
	p.t.Helper()
	if got := p.task().Get("block.resume_at"); got.Time().Sub(want).Abs() > time.Minute {
		p.t.Errorf("resumes at %s, want %s", got.Raw, want)
	}
}
