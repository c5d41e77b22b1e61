package torture

import (
	"context"
	"os/exec"
	"slices"
	"time"
)

// calm lets undisturbed runs finish the work, with a user who approves and
// resumes whatever can land.
func (r *round) calm() {
	if r.hasty { // agents still hang, so only the timeout can end this run
		r.configure("300ms", patient)
		r.finish(r.order(pick(r, r.clones), "run"))
	}
	r.write("records/calm", "")
	r.configure(patient, patient)
	for range 40 {
		r.syncAll()
		before := r.authority.git("rev-parse", ledgerRef)
		refused := r.finish(r.withCompany(r.order(pick(r, r.clones), "run"))...)
		for _, t := range r.blockedNow() {
			if t.curable() {
				r.finish(r.helpOn(pick(r, r.clones), t))
			}
		}
		if !refused && before == r.authority.git("rev-parse", ledgerRef) {
			return
		}
	}
	r.Fatal("undisturbed runs never come to rest")
}

func (r *round) blockedNow() []task {
	r.syncAll()
	return r.home.tasksThatAre("blocked")
}

// finish starts the orders together, and waits for them to end by themselves.
// One may be refused, as when an agent has changed the Git config since a kill.
func (r *round) finish(orders ...order) (refused bool) {
	ctx, cancel := context.WithTimeout(r.Context(), 2*time.Minute)
	defer cancel()
	r.note("undisturbed:")
	var started []*exec.Cmd
	for _, o := range orders {
		cmd := o.prepare(ctx)
		r.must(cmd.Start())
		started = append(started, cmd)
	}
	for _, cmd := range started {
		if err := cmd.Wait(); !slices.Contains([]int{0, 3, 4}, cmd.ProcessState.ExitCode()) {
			r.Fatalf("undisturbed, %v failed: %v", cmd.Args[1:], err)
		}
		refused = refused || cmd.ProcessState.ExitCode() == 3
	}
	return refused
}
