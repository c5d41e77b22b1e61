package torture

import (
	"fmt"
	"slices"
	"strings"
)

// A task's id is its kind, its traits and a number, such as ok-doubted-held-3.
// The scripts in testdata read it to know how to behave. Words are repeated by weight.
const (
	kinds = `ok ok ok ok ok ok ok ok child child repair repair conflict conflict conflict conflict conflict conflict conflict
		left left right right hang hang limit fail red overlap protected commit config`
	reviews = "reviewed reviewed doubted doubted meddled meddled rejected"
	hooks   = "hookfail hookformat hookslow"
	held    = "held" // for approval

	hopeless = "fail red overlap protected commit config rejected"
)

// blockReasons lists why a task of each kind or trait may be blocked.
var blockReasons = map[string]string{
	"fail": "agent_failed", "red": "verify_failed", "repair": "verify_failed", "left": "verify_failed", "right": "verify_failed",
	"conflict": "conflict", "protected": "protected_path",
	"commit": "git_state agent_failed", "config": "git_state agent_failed",
	"doubted": "review_rejected", "meddled": "review_rejected", "rejected": "review_rejected",
	"hookfail": "hook_failed", held: "awaiting_approval",
}

type task struct {
	ID, State string
	Ready     bool
	Block     block
}

type block struct{ Reason, Detail string }

// has reports whether an id holds any of the words.
func has(id, words string) bool {
	return slices.ContainsFunc(strings.Fields(words), func(word string) bool { return strings.Contains("-"+id, "-"+word+"-") })
}

// curable reports whether a blocked task lands once the user helps it on.
func (t task) curable() bool {
	return !has(t.ID, hopeless) && (!has(t.ID, "left right") || t.Block.Reason != "verify_failed")
}

func (r *round) addTasks() {
	var ids []string
	list := "tasks:\n"
	for n := range 8 + r.rand.IntN(8) {
		id := r.newID(n)
		var needs []string
		for _, earlier := range ids {
			if r.oneIn(2*n) && !has(id, "conflict") { // those must start side by side
				needs = append(needs, earlier)
			}
		}
		ids = append(ids, id)
		list += fmt.Sprintf("  - {id: %s, title: Do %[1]s, needs: [%s], review: %t, approve: %t}\n",
			id, strings.Join(needs, ", "), has(id, reviews), has(id, held))
	}
	r.write("tasks.yaml", list)
	r.home.sdj("import", r.path("tasks.yaml"))
}

func (r *round) newID(n int) string {
	id := pick(r, strings.Fields(kinds))
	if n == 0 && r.hasty {
		return "hang-0" // it needs nothing, so it surely meets the timeout
	}
	if id == "overlap" && r.remote { // no checkout is in the way there
		id = "conflict"
	}
	if r.oneIn(3) {
		id += "-" + pick(r, strings.Fields(reviews))
	}
	if r.hooked && r.oneIn(2) {
		id += "-" + pick(r, strings.Fields(hooks))
	}
	if r.oneIn(5) {
		id += "-" + held
	}
	return fmt.Sprint(id, "-", n)
}
