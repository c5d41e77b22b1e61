package runner

import (
	"errors"
	"fmt"
	"time"

	"sdj/cmd/internal/config"
	"sdj/events"
	"sdj/gitcore"
	"sdj/worktree"
)

// underway lists the tasks that may yet reach a queue.
func (r *Runner) underway() (tasks []string) {
	for _, j := range r.red.awake(r) {
		if !j.landing.Load() {
			tasks = append(tasks, j.task.ID)
		}
	}
	return tasks
}

func (r *Runner) queue(target worktree.Target) *worktree.Queue {
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.queues[target.Name] == nil {
		r.queues[target.Name] = worktree.NewQueue(target, r.queueOptions(target, r.recordLanding))
	}
	return r.queues[target.Name]
}

func (r *Runner) queueOptions(target worktree.Target, record func(*events.Tx, worktree.Landed) error) worktree.QueueOptions {
	options := worktree.QueueOptions{
		Setup: func(tasks []string) worktree.Action {
			return r.integrator(tasks).steps(PhaseSetup, r.Config.Setup, nil)
		},
		Publish: func(landed []worktree.Landed, move func() error) error {
			return r.publish(target, landed, move, record)
		},
		Underway: r.underway,
		Withdrawn: func(task string) error {
			if j := r.job(task); j != nil {
				return r.Ledger.View(j.stillHeld)
			}
			return nil
		},
		Waiting: func(reason error) { r.notice("landing waits: %v", reason) },
	}
	if len(r.Config.Verify) > 0 {
		options.Verify = func(tasks []string) worktree.Action {
			return r.integrator(tasks).steps(PhaseIntegrate, r.Config.Verify, nil)
		}
	}
	if r.lease != nil {
		options.Refresh = func() error { // a stack built on a stale target would be verified twice
			if age, _ := r.link.since(); age < 50*time.Millisecond {
				return nil
			}
			return r.fetch()
		}
	}
	if !r.NoWait {
		options.Patience = r.Config.Timeout.Duration
	}
	return options
}

// targetCaller stands in for a task when the target itself is checked. No id starts with a dot.
const targetCaller = ".target"

// integrator runs a stack's checks in the name of its topmost task.
func (r *Runner) integrator(tasks []string) caller {
	if len(tasks) > 0 {
		if j := r.job(tasks[len(tasks)-1]); j != nil {
			return j.caller()
		}
	}
	return caller{Runner: r, task: targetCaller, attempt: 1}
}

func (r *Runner) job(id string) *job {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.jobs[id]
}

// publish moves the target while it holds the ledger, so that no cancel can
// come between the last look at a task and its landing (GIT-002). record writes
// what the landing means, and can refuse it.
func (r *Runner) publish(target worktree.Target, landed []worktree.Landed, move func() error, record func(*events.Tx, worktree.Landed) error) error {
	if err := r.compareShared(); err != nil {
		return err
	}
	err := r.Ledger.Update(r.By, func(tx *events.Tx) error {
		for _, l := range landed {
			if err := record(tx, l); err != nil {
				return err
			}
		}
		return r.moveTarget(tx, target, landed, move)
	})
	if rejected, ok := errors.AsType[*gitcore.RejectedError](err); ok && !rejected.Stale {
		return fmt.Errorf("%w\nIf %s takes only pull requests, set `land: pr` in %s", err, target.Name, config.DefaultsFile)
	}
	return err
}

func (r *Runner) recordLanding(tx *events.Tx, l worktree.Landed) error {
	j := r.job(l.Task)
	if err := j.mayLand(tx.State); err != nil {
		return err
	}
	_, err := tx.Append(j.event(events.Event{Type: events.EventComplete, MergeCommit: string(l.Merge), Msg: "landed on " + j.target.Name}))
	return err
}
