package torture

import (
	"slices"
	"strings"
	"time"
)

// judge knows only what plain git, the JSON output and the scripts' records say.
func (r *round) judge() {
	r.checkNoProcessLeft()
	r.git("fsck", "--full", "--no-dangling")
	r.output(r.binary, "fsck")
	tasks := r.tasks()
	r.checkLandings(tasks)
	r.checkOutcomes(tasks)
	r.checkTipsPassed()
	r.checkEditsKept()
	r.checkUserFiles()
	r.checkCheckoutFollowed()
	r.checkLedgerOnlyGrew()
}

func kindOf(id string) string { return id[:strings.LastIndex(id, "-")] }

func lines(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c == '\n' })
}

// GIT-002: done means merged once more than undone, and anything else means not merged.
func (r *round) checkLandings(tasks []task) {
	standing := map[string]int{}
	for _, line := range lines(r.git("log", "--first-parent", "--format=%B", "main")) {
		if id, ok := strings.CutPrefix(line, "Sdj-Task: default/"); ok {
			standing[id]++
			r.total.landings.Add(1)
		}
	}
	// A cascade is one merge, with a commit for each task that it reverts.
	for _, line := range lines(r.git("log", "--no-merges", "--format=%B", "main")) {
		if id, ok := strings.CutPrefix(line, "Sdj-Undo: default/"); ok {
			standing[id]--
		}
	}
	files := lines(r.git("ls-tree", "--name-only", "main"))
	for _, t := range tasks {
		want := 0
		if t.State == "done" {
			want = 1
		}
		if present := slices.Contains(files, t.ID+".txt"); standing[t.ID] != want || present != (want == 1) {
			r.Errorf("%s is %s, but has %d standing merges (its file is on the target: %t)", t.ID, t.State, standing[t.ID], present)
		}
	}
}

// blockReasons lists why an agent of each kind may end up blocked.
var blockReasons = map[string]string{
	"fail": "agent_failed", "red": "verify_failed", "left": "verify_failed", "right": "verify_failed",
	"conflict": "conflict", "overlap": "dirty_target", "protected": "protected_path",
	"commit": "git_state agent_failed", "config": "git_state agent_failed",
}

// Bad work never lands, and good work is not stranded by a crash.
func (r *round) checkOutcomes(tasks []task) {
	configTouched := slices.ContainsFunc(tasks, func(t task) bool { return kindOf(t.ID) == "config" })
	for _, t := range tasks {
		reasons := strings.Fields(blockReasons[kindOf(t.ID)])
		if configTouched { // the change cannot be told from a neighbour's
			reasons = append(reasons, "git_state")
		}
		switch {
		case t.State == "doing" || t.Ready:
			r.Errorf("%s was left %s", t.ID, t.State)
		case t.State == "blocked" && !slices.Contains(reasons, t.Block.Reason):
			r.Errorf("%s is blocked for no fault of its own: %s", t.ID, t.Block)
		case t.State == "done" && slices.Contains(strings.Fields("fail red overlap protected commit config"), kindOf(t.ID)):
			r.Errorf("%s landed", t.ID)
		}
	}
}

// GIT-002: the target only moves to a tree that passed verify.
func (r *round) checkTipsPassed() {
	passed := lines(r.read("records/passed"))
	for _, move := range lines(r.git("log", "--walk-reflogs", "--format=%T %gs", "main")) {
		tree, how, _ := strings.Cut(move, " ")
		if !strings.HasPrefix(how, "commit") && !slices.Contains(passed, tree) {
			r.Errorf("the target moved to a tree that never passed: %s", move)
		}
	}
}

// GIT-002: what an agent finished is in the target's history or in the task's worktree.
func (r *round) checkEditsKept() {
	history := lines(r.git("log", "--first-parent", "--patch", "main"))
	for _, edit := range lines(r.read("records/edits")) {
		id, _, _ := strings.Cut(edit, " ")
		if !slices.Contains(history, "+"+edit) && !slices.Contains(lines(r.read("repo.sdj/default/"+id+"/"+id+".txt")), edit) {
			r.Errorf("a finished edit is lost: %s", edit)
		}
	}
}

func (r *round) checkUserFiles() {
	for name, want := range r.userFiles {
		if got := r.read("repo/" + name); got != want {
			r.Errorf("the user's %s holds %q, not %q", name, got, want)
		}
	}
}

func (r *round) checkCheckoutFollowed() {
	for _, line := range lines(r.git("status", "--porcelain")) {
		if r.userFiles[line[3:]] == "" {
			r.Errorf("the checkout has a change that is not the user's: %s", line)
		}
	}
}

// STA-001: no event is changed or removed, and no history is dropped.
func (r *round) checkLedgerOnlyGrew() {
	if changed := r.git("log", "--format=", "--name-status", "--no-renames", "--diff-filter=a", ledgerRef, "--", "events", "plans", "results"); changed != "" {
		r.Errorf("the ledger was rewritten:\n%s", changed)
	}
	if dropped := r.git(append(append([]string{"rev-list"}, r.ledgerTips...), "^"+ledgerRef)...); dropped != "" {
		r.Errorf("the ledger lost commits:\n%s", dropped)
	}
}

// Every agent, check and child has the round's directory on its command line.
func (r *round) checkNoProcessLeft() {
	for deadline := time.Now().Add(20 * time.Second); ; time.Sleep(20 * time.Millisecond) {
		left := slices.DeleteFunc(lines(r.output("ps", "-Aww", "-o", "pid=,args=")), func(line string) bool { return !strings.Contains(line, r.dir+"/") })
		if len(left) == 0 {
			return
		}
		if time.Now().After(deadline) {
			r.Errorf("processes are left:\n%s", strings.Join(left, "\n"))
			return
		}
	}
}
