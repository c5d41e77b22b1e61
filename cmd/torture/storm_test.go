package torture

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"
)

// An order is a command that drives tasks, and where to give it.
type order struct {
	place
	args []string
}

func (r *round) order(clone place, args ...string) order {
	if r.remote {
		args = append(args, "--remote", "origin")
	}
	return order{clone, args}
}

// prepare returns the order's process, which is killed when ctx ends.
func (o order) prepare(ctx context.Context) *exec.Cmd {
	o.r.note(o.name, strings.Join(o.args, " "))
	cmd := o.command(ctx, o.r.binary, o.args...)
	cmd.Stdout, cmd.Stderr = o.r.diary, o.r.diary
	return cmd
}

// storm starts and kills runners, until they run out of work.
func (r *round) storm() {
	for idle, n := 0, 0; idle < 3 && n < 25; n++ {
		timeout := patient
		if r.hasty && r.oneIn(2) {
			timeout = fmt.Sprint(5+r.rand.IntN(100), "ms")
			r.note("timeout", timeout)
		}
		r.configure(timeout, "1s")
		orders := r.withCompany(r.nextOrder())
		if r.kill(orders) == 0 && orders[0].args[0] == "run" {
			idle++
		}
		r.ledgerTips = append(r.ledgerTips, r.authority.git("rev-parse", ledgerRef))
	}
}

func (r *round) nextOrder() order {
	clone := pick(r, r.clones)
	switch dice := r.rand.IntN(10); {
	case dice == 0:
		if done := clone.tasksThatAre("done"); len(done) > 0 {
			return r.order(clone, "undo", pick(r, done).ID, "--cascade", "--reason", "On second thought")
		}
	case dice == 1:
		if doing := clone.tasksThatAre("doing"); len(doing) > 0 {
			return r.order(clone, "resume", pick(r, doing).ID)
		}
	case dice < 6 && clone.current():
		if blocked := clone.tasksThatAre("blocked"); len(blocked) > 0 {
			return r.meddleWith(clone, pick(r, blocked))
		}
	}
	return r.order(clone, "run")
}

// meddleWith also tries the commands that must not get a task past its block.
func (r *round) meddleWith(clone place, t task) order {
	// After any other block, `land` would rightly take what an agent left half done.
	const checked = "verify_failed hook_failed review_rejected awaiting_approval protected_path dirty_target"
	switch dice := r.rand.IntN(4); {
	case dice == 0:
		return r.order(clone, "resume", t.ID)
	case dice == 1 && strings.Contains(checked, t.Block.Reason):
		return r.order(clone, "land", t.ID)
	}
	return r.helpOn(clone, t)
}

func (r *round) helpOn(clone place, t task) order {
	if t.Block.Reason != "awaiting_approval" {
		return r.order(clone, "resume", t.ID)
	}
	r.approved = append(r.approved, lines(clone.sdj("diff", t.ID))...)
	return r.order(clone, "approve", t.ID)
}

// withCompany sometimes adds a second runner. An approval goes alone, so that
// the work is still what the user has read.
func (r *round) withCompany(first order) []order {
	if first.args[0] == "approve" || !r.oneIn(3) {
		return []order{first}
	}
	return []order{first, r.order(pick(r, r.clones), "run")}
}

// kill starts the orders together, and returns how many were still alive when their signal came.
func (r *round) kill(orders []order) (killed int) {
	longest := 300
	if r.remote { // every step there takes a push
		longest = 700
	}
	var life time.Duration
	var started []*exec.Cmd
	for _, o := range orders {
		cmd := o.prepare(r.Context())
		if r.oneIn(5) {
			r.note("with a failing git")
			cmd.Env = append(slices.Clone(r.env), "PATH="+r.path("tools")+":"+os.Getenv("PATH"))
		}
		r.must(cmd.Start())
		life, started = time.Duration(5+r.rand.IntN(longest))*time.Millisecond, append(started, cmd)
		time.AfterFunc(life, func() { _ = cmd.Process.Kill() }) // it may have ended
	}
	if !r.oneIn(3) {
		time.Sleep(time.Duration(r.rand.Int64N(int64(life))))
		r.disturb()
	}
	for _, cmd := range started {
		_ = cmd.Wait() // the status is read below
		r.note(cmd.ProcessState.String())
		if cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL {
			killed++
		}
	}
	r.total.kills.Add(int64(killed))
	return killed
}
