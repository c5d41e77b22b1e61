package torture

import (
	"encoding/json"
	"io/fs"
	"os"
	"slices"
	"strings"

	"sdj/testrepo"
)

// judge knows only what plain git, the JSON output and the scripts' records say.
func (r *round) judge() {
	r.checkNoProcessLeft()
	r.syncAll()
	tasks, landings := r.home.tasks(), r.landings()
	r.total.landings.Add(int64(len(landings)))
	r.checkRepositories(tasks)
	r.checkLandedOnce(tasks, landings)
	for _, l := range landings {
		r.checkLanded(l)
	}
	r.checkOutcomes(tasks)
	r.checkBlocks(tasks)
	r.checkTipsPassed()
	r.checkEditsKept()
	r.checkUserFiles()
	r.checkCheckoutFollowed()
	r.checkLedgerOnlyGrew()
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(c rune) bool { return c == '\n' })
}

func (r *round) checkRepositories(tasks []task) {
	for _, clone := range r.clones {
		clone.git("fsck", "--full", "--no-dangling")
		clone.sdj("fsck")
		if !slices.Equal(clone.tasks(), tasks) {
			r.Errorf("the clone %s lists other tasks than the first", clone.name)
		}
	}
	if r.remote {
		r.authority.git("fsck", "--full", "--no-dangling")
	}
}

// A marked is a commit of the target whose trailer names a task.
type marked struct{ commit, id string }

func (r *round) landings() []marked { return r.withTrailer("Sdj-Task", "--first-parent") }

func (r *round) withTrailer(key, walk string) (found []marked) {
	for _, line := range lines(r.authority.git("log", walk, "--format=%H %(trailers:key="+key+",valueonly)", "main")) {
		if commit, id, ok := strings.Cut(line, " default/"); ok {
			found = append(found, marked{commit, id})
		}
	}
	return found
}

// GIT-002: done means merged once more than undone, and anything else means not merged.
func (r *round) checkLandedOnce(tasks []task, landings []marked) {
	standing := map[string]int{}
	for _, l := range landings {
		standing[l.id]++
	}
	// A cascade is one merge, with a commit for each task that it reverts.
	for _, revert := range r.withTrailer("Sdj-Undo", "--no-merges") {
		standing[revert.id]--
	}
	files := lines(r.authority.git("ls-tree", "--name-only", "main"))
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

// EXE-002, GIT-002, GIT-003: what lands is an agent's finished work, and each
// of its edits has been through the hook, the review and the approval.
func (r *round) checkLanded(l marked) {
	if has(l.id, hopeless) {
		r.Errorf("%s landed", l.id)
	}
	if patch := r.authority.git("diff", l.commit+"^", l.commit); strings.Contains(patch, ".unfinished") || strings.Contains(patch, "\n+<<<<<<<") {
		r.Errorf("%s landed unfinished:\n%s", l.id, patch)
	}
	work := lines(r.authority.git("show", l.commit+":"+l.id+".txt"))
	if has(l.id, "hookformat") && !slices.Contains(work, "formatted") {
		r.Errorf("%s landed without the hook's change", l.id)
	}
	for _, edit := range slices.DeleteFunc(work, func(line string) bool { return line == "formatted" }) {
		switch {
		case !strings.HasPrefix(edit, l.id):
			r.Errorf("%s landed a line that is not its agent's: %s", l.id, edit)
		case r.hooked && !slices.Contains(lines(r.read("records/hooked")), edit):
			r.Errorf("an edit landed without passing the hook: %s", edit)
		case has(l.id, reviews) && !slices.Contains(lines(r.read("records/reviewed")), edit):
			r.Errorf("an edit landed unreviewed: %s", edit)
		case has(l.id, held) && !slices.Contains(r.approved, "+"+edit):
			r.Errorf("an edit landed unapproved: %s", edit)
		}
	}
}

// Good work is not stranded by a crash, and a cancel is final.
func (r *round) checkOutcomes(tasks []task) {
	for _, t := range tasks {
		switch {
		case slices.Contains(r.cancelled, t.ID) && t.State != "cancelled":
			r.Errorf("%s was cancelled, but is %s", t.ID, t.State)
		case t.State == "doing" || t.Ready || t.State == "blocked" && t.curable():
			r.Errorf("%s was left %s %s", t.ID, t.State, t.Block)
		}
	}
}

// No task was ever blocked for another's fault.
func (r *round) checkBlocks(tasks []task) {
	excused := "dirty_target"
	for _, t := range tasks {
		if has(t.ID, "config") { // the change cannot be told from a neighbour's
			excused += " git_state"
		} else if has(t.ID, "limit") { // the provider rests for all
			excused += " rate_limit"
		}
	}
	if r.hasty {
		excused += " timeout verify_failed hook_failed"
	}
	if r.remote {
		excused += " conflict" // between two clones' work on one task
	}
	var log []struct {
		Task  string
		Block *block
	}
	r.must(json.Unmarshal([]byte(r.home.sdj("log", "--json")), &log))
	for _, event := range log {
		reasons := excused
		for word := range strings.SplitSeq(event.Task, "-") {
			reasons += " " + blockReasons[word]
		}
		if event.Block != nil && !slices.Contains(strings.Fields(reasons), event.Block.Reason) {
			r.Errorf("%s was blocked for no fault of its own: %s", event.Task, *event.Block)
		}
	}
}

// GIT-002: the target only moves to a tree that passed verify.
func (r *round) checkTipsPassed() {
	passed := lines(r.read("records/passed"))
	for _, move := range lines(r.authority.git("log", "--walk-reflogs", "--min-parents=1", "--format=%T %gs", "main")) {
		tree, how, _ := strings.Cut(move, " ")
		if !strings.HasPrefix(how, "commit") && !slices.Contains(passed, tree) {
			r.Errorf("the target moved to a tree that never passed: %s", move)
		}
	}
}

// GIT-002: what an agent finished is in the target's history or in a worktree of the task.
func (r *round) checkEditsKept() {
	history := lines(r.authority.git("log", "--first-parent", "--patch", "main"))
	for _, edit := range lines(r.read("records/edits")) {
		id, _, _ := strings.Cut(edit, " ")
		kept := func(clone place) bool {
			dirs, _ := fs.Glob(os.DirFS(r.path("")), clone.name+".sdj/default/"+id+".earlier-*") // set aside after an undo
			return slices.ContainsFunc(append(dirs, clone.name+".sdj/default/"+id), func(dir string) bool {
				return slices.Contains(lines(r.read(dir+"/"+id+".txt")), edit)
			})
		}
		if !slices.Contains(history, "+"+edit) && !slices.ContainsFunc(r.clones, kept) {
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
	for _, line := range lines(r.home.git("status", "--porcelain")) {
		if r.userFiles[line[3:]] == "" {
			r.Errorf("the checkout has a change that is not the user's: %s", line)
		}
	}
}

// STA-001: no event is changed or removed, and no history is dropped.
func (r *round) checkLedgerOnlyGrew() {
	if changed := r.authority.git("log", "--format=", "--name-status", "--no-renames", "--diff-filter=a", ledgerRef, "--", "events", "plans", "results"); changed != "" {
		r.Errorf("the ledger was rewritten:\n%s", changed)
	}
	if dropped := r.authority.git(append(append([]string{"rev-list"}, r.ledgerTips...), "^"+ledgerRef)...); dropped != "" {
		r.Errorf("the ledger lost commits:\n%s", dropped)
	}
}

// Every agent, check and child has the round's directory on its command line.
func (r *round) checkNoProcessLeft() {
	var left []string
	if !testrepo.Eventually(func() bool {
		left = slices.DeleteFunc(lines(r.home.output("ps", "-Aww", "-o", "pid=,args=")), func(line string) bool { return !strings.Contains(line, r.dir+"/") })
		return len(left) == 0
	}) {
		r.Errorf("processes are left:\n%s", strings.Join(left, "\n"))
	}
}
