package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sdj/cmd/internal/config"
	"sdj/cmd/internal/limit"
	"sdj/events"
	"sdj/worktree"
)

// pollEvery is how soon a run notices what others write to the ledger.
const pollEvery = 500 * time.Millisecond

// maxFaults is the number of tasks in a row that may fail for the machine's
// reasons, such as a full disk, before the run starts no more.
const maxFaults = 3

// schedule is the loop that starts jobs as slots and tasks become free.
type schedule struct {
	*Runner
	scope scope
	// pick chooses and claims the jobs to start, given the free slots.
	pick func(round *round) error

	ended     chan *job
	running   int
	passed    map[string]bool // tasks not to be started again in this run
	retries   map[string]int  // of landings that the user's files were in the way of
	restarts  map[string]int
	unstaffed map[string][]config.Member // tasks for which no member was free, and who fits them
	faults    []error
	streak    int
	summary   Summary
	following following
}

// Run works through the given tasks and what they need, or through all.
func (r *Runner) Run(ctx context.Context, ids []string) (Summary, error) {
	if err := r.connect(ctx, ""); err != nil {
		return Summary{}, err
	}
	s := &schedule{Runner: r}
	s.pick = s.pickAll
	var steps []Step
	err := r.Ledger.View(func(state *events.State) (err error) {
		if s.scope, err = newScope(state, ids); err == nil {
			steps, err = r.preview(state, s.scope)
		}
		return err
	})
	if err != nil {
		return Summary{}, err
	}
	target, err := r.DefaultTarget()
	if err != nil && slices.ContainsFunc(steps, func(step Step) bool { return !step.Continued }) {
		return Summary{}, err
	}
	if len(steps) > 0 {
		if err := r.worktrees.CheckRoom(); err != nil {
			return Summary{}, err
		}
	}
	return s.run(ctx, target)
}

func (s *schedule) run(ctx context.Context, target worktree.Target) (Summary, error) {
	if err := s.checkForge(ctx); err != nil {
		return Summary{}, err
	}
	end, err := s.begin(ctx, target.Name)
	if err != nil {
		return Summary{}, err
	}
	if s.lease != nil {
		release, err := s.lease.hold()
		if err != nil {
			return Summary{}, errors.Join(err, end())
		}
		defer release()
	}
	if err := s.finishUndos(); err != nil {
		return Summary{}, errors.Join(err, end())
	}
	s.tellScope()
	s.noticeMissing()
	s.tidyFinished()
	s.summary = Summary{Run: s.id, Done: []string{}, Unfinished: []string{}}
	s.ended, s.passed, s.retries = make(chan *job), map[string]bool{}, map[string]int{}
	s.restarts, s.unstaffed = map[string]int{}, map[string][]config.Member{}
	s.noticeUncounted()
	s.loop()
	s.summary.Cost = s.budget.bill
	err = errors.Join(append(s.faults, end(), s.Ledger.View(s.summarise))...)
	s.notifyEnd(ctx.Err() != nil)
	if ctx.Err() != nil {
		return s.summary, ctx.Err()
	}
	return s.summary, err
}

func (s *schedule) loop() {
	poll := time.NewTicker(pollEvery)
	defer poll.Stop()
	for lastLook := false; ; {
		s.followPullRequests()
		waiting, wake := s.fill()
		if s.running == 0 && !waiting {
			if lastLook = !lastLook && s.keepCurrent(0); lastLook { // others may have added work
				continue
			}
			if wake.IsZero() {
				return
			}
			s.sleep(wake)
			continue
		}
		lastLook = false
		var interrupted <-chan struct{}
		if s.running == 0 {
			interrupted = s.ctx.Done()
		}
		select {
		case j := <-s.ended:
			s.settle(j)
			s.settleOthers()
		case <-poll.C:
			s.keepCurrent(pollEvery * 3 / 2)
			s.dropWithdrawn()
		case <-interrupted:
		}
	}
}

// settleOthers takes in the jobs that ended at the same time, so that their
// successors are claimed in one write.
func (s *schedule) settleOthers() {
	for {
		select {
		case j := <-s.ended:
			s.settle(j)
		default:
			return
		}
	}
}

// fill starts what it can. It reports whether there is another runner to wait
// for, and the time at which a limit ends, if that is worth waiting for.
func (s *schedule) fill() (waiting bool, wake time.Time) {
	if s.ctx.Err() != nil || s.streak >= maxFaults || s.running >= s.Parallel {
		return false, wake
	}
	var picked *round
	err := s.Ledger.Update(s.By, func(tx *events.Tx) error {
		picked.abandon() // of an attempt that lost a race
		picked = &round{schedule: s, tx: tx, slots: s.Parallel - s.running, resting: map[string]*limit.Rest{}}
		return s.pick(picked)
	})
	if err != nil {
		picked.abandon()
		s.faults, s.streak = append(s.faults, err), maxFaults
		return false, wake
	}
	s.start(picked.jobs)
	s.summary.HeldUp = picked.heldUp
	if s.NoWait || s.budget.exhausted() {
		return false, wake
	}
	return picked.waiting, picked.wake
}

// start lists all jobs before it starts any, so that each sees the others.
func (s *schedule) start(jobs []*job) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, j := range jobs {
		ctx, cancel := context.WithCancelCause(s.ctx)
		j.cancel, s.jobs[j.task.ID] = cancel, j
		s.running++
		go func() {
			defer cancel(nil)
			j.run(ctx)
			s.ended <- j
		}()
	}
}

func (s *schedule) settle(j *job) {
	s.mu.Lock()
	delete(s.jobs, j.task.ID)
	s.mu.Unlock()
	s.running--
	switch {
	case j.fault != nil:
		s.passed[j.task.ID] = true
		s.faults = append(s.faults, fmt.Errorf("%s: %w; its work is kept, and the next run continues it", j.task.ID, j.fault))
		s.streak++
	case j.startsOver:
		s.restarts[j.task.ID]++
	case j.completed:
		s.summary.Done = append(s.summary.Done, j.task.ID)
		if s.streak < maxFaults {
			s.streak = 0
		}
	}
}

// dropWithdrawn ends the agents of tasks that somebody has cancelled, blocked or released.
func (s *schedule) dropWithdrawn() {
	_ = s.Ledger.View(func(state *events.State) error { // a ledger that cannot be read stops the next write
		for _, j := range s.jobs {
			if err := j.stillHeld(state); err != nil && !j.landing.Load() {
				j.cancel(err)
			}
		}
		return nil
	})
}
