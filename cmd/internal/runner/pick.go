package runner

import (
	"cmp"
	"errors"
	"slices"
	"time"

	"sdj/cmd/internal/config"
	"sdj/cmd/internal/limit"
	"sdj/events"
	"sdj/gitcore"
	"sdj/protect"
	"sdj/worktree"
)

// round is one pass over the ledger that claims tasks for the free slots.
type round struct {
	*schedule
	tx    *events.Tx
	slots int

	jobs    []*job
	busy    [][]string             // the paths of the tasks under way, in any runner
	waiting bool                   // for another runner
	wake    time.Time              // when a limit ends
	heldUp  []string               // why tasks could not start
	resting map[string]*limit.Rest // by account
}

func (p *round) abandon() {
	if p != nil {
		for _, j := range p.jobs {
			j.lock.Close()
		}
	}
}

func (p *round) full() bool { return len(p.jobs) >= p.slots }

// pickAll takes first what was interrupted, then what is due again, then what is ready.
func (s *schedule) pickAll(p *round) error {
	for _, entry := range p.tx.Entries(events.Doing) {
		if err := p.considerDoing(entry); err != nil {
			return err
		}
	}
	for _, entry := range s.scope.entries(p.tx.State, events.Blocked) {
		if err := p.considerBlocked(entry); err != nil {
			return err
		}
	}
	for _, limit := range []int{s.Parallel + 32, 0} { // the first few are nearly always enough
		ready := p.tx.Ready(limit)
		for _, entry := range ready {
			if err := p.considerReady(entry); err != nil || p.full() {
				return err
			}
		}
		if len(ready) < limit {
			break
		}
	}
	return nil
}

// newJob takes the task's lock. It returns nil if a live runner has that.
func (p *round) newJob(entry events.Entry, how entrance) (*job, error) {
	task, err := p.tx.Task(entry.ID)
	if err != nil {
		return nil, err
	}
	lock, err := LockTask(p.Repo, p.project, entry.ID)
	if errors.Is(err, gitcore.ErrBusy) {
		return nil, nil
	}
	return &job{
		Runner: p.Runner, task: task, entrance: how, claim: entry.Claim, critical: entry.Critical,
		restarts: p.restarts[entry.ID], lock: lock, over: make(chan struct{}),
	}, err
}

func (p *round) considerDoing(entry events.Entry) error {
	if entry.Claim.Run == "" || p.passed[entry.ID] {
		return nil
	}
	if ours := p.schedule.jobs[entry.ID]; ours != nil {
		p.busy = append(p.busy, ours.task.Paths)
		return nil
	}
	if !p.madeHere(entry.Claim.Run) {
		return p.considerForeign(entry)
	}
	if p.remote != nil && entry.Claim.Target != p.followed {
		return nil
	}
	j, err := p.newJob(entry, recovered)
	if err != nil {
		return err
	}
	if j == nil {
		// Another runner has it. Its landing may free a task for us.
		task, err := p.tx.Task(entry.ID)
		p.busy = append(p.busy, task.Paths)
		p.waiting = p.waiting || p.scope.has(entry.ID) && (p.scope.named != nil || p.tx.Summary().Counts[events.Todo] > 0)
		return err
	}
	if p.full() || !p.scope.has(entry.ID) {
		return j.lock.Close()
	}
	return p.take(j)
}

// considerForeign waits for another clone's task, and takes it over if its lease has expired.
func (p *round) considerForeign(entry events.Entry) error {
	h := holder(entry.Claim.Run)
	if p.lease == nil || !h.leased() {
		return nil
	}
	ours := p.scope.has(entry.ID) && entry.Claim.Target == p.followed
	p.waiting = p.waiting || ours
	if !ours || !p.lease.expired(h) || p.full() {
		task, err := p.tx.Task(entry.ID)
		p.busy = append(p.busy, task.Paths)
		return err
	}
	j, err := p.newJob(entry, claimed)
	if j == nil || err != nil {
		return err
	}
	return p.take(j,
		events.Event{Type: events.EventRelease, Msg: "the lease of " + entry.Owner + " has expired"},
		events.Event{Type: events.EventClaim, Target: entry.Claim.Target, Base: entry.Claim.Base})
}

// maxLandingRetries ends the tries of a landing that keeps meeting an obstacle which we cannot foresee.
const maxLandingRetries = 5

func (p *round) considerBlocked(entry events.Entry) error {
	switch {
	case p.full() || p.passed[entry.ID] || entry.Claim.Run == "":
		return nil
	case !p.madeHere(entry.Claim.Run) && (p.lease == nil || entry.Block.ResumeAt == nil), p.remote != nil && entry.Claim.Target != p.followed:
		return nil // its work is elsewhere
	case entry.Block.Reason == events.BlockDirtyTarget:
		return p.considerLanding(entry)
	case entry.Block.ResumeAt == nil:
		return nil
	case limit.Now().Before(*entry.Block.ResumeAt):
		p.wakeBy(*entry.Block.ResumeAt)
		return nil
	}
	j, err := p.newJob(entry, due)
	if j == nil || err != nil {
		return err
	}
	return p.take(j, events.Event{Type: events.EventUnblock})
}

// considerLanding tries a landing again once the user's files are out of its way.
func (p *round) considerLanding(entry events.Entry) error {
	if p.worktrees.Target(entry.Claim.Target).Obstacle(entry.ID) != nil {
		return nil
	}
	j, err := p.newJob(entry, retried)
	if j == nil || err != nil {
		return err
	}
	if p.retries[entry.ID]++; p.retries[entry.ID] >= maxLandingRetries {
		p.passed[entry.ID] = true
	}
	return p.take(j, events.Event{Type: events.EventUnblock})
}

func (p *round) considerReady(entry events.Entry) error {
	if p.full() || p.passed[entry.ID] || !p.mayStart(p.scope, entry) {
		return nil
	}
	if members := p.unstaffed[entry.ID]; members != nil { // spares reading it again in every round
		if _, some := p.available(members); !some {
			return nil
		}
	}
	target, err := p.DefaultTarget()
	if err != nil {
		return err
	}
	tip, err := target.Tip()
	if err != nil || p.red.holds(entry.ID, tip.Tree) {
		return err
	}
	j, err := p.newJob(entry, claimed)
	if j == nil || err != nil {
		p.waiting = true // gc, or the runner that released it, is about to let go
		return err
	}
	j.claim = events.Claim{Target: target.Name, Base: string(tip.ID)}
	return p.take(j, events.Event{Type: events.EventClaim, Target: target.Name, Base: string(tip.ID)})
}

// staff chooses a job's member, and reports whether it can start now.
func (p *round) staff(j *job) (can bool) {
	if j.task.Milestone || j.entrance.withoutAgent() {
		return true
	}
	var err error
	if j.members, err = p.fitting(j.task, cmp.Or(p.Member, p.entrustedTo(j))); err != nil { // a task or member that changed after the run began
		p.passed[j.task.ID], p.faults = true, append(p.faults, err)
		return false
	}
	if j.entrance == resumed { // a human says that it is worth a try
		p.rests.Clear(j.members[0], limit.Now())
	}
	if j.member, can = p.available(j.members); !can && j.entrance == retried {
		j.member, can = j.members[0], true // a landing needs no agent
	}
	if j.firstProvider = j.member.Provider; !can {
		p.unstaffed[j.task.ID] = j.members
	}
	return can
}

// entrustedTo is the member who was named for a task marked human, and so keeps it (SEL-001).
func (p *round) entrustedTo(j *job) string {
	if !j.task.Human {
		return ""
	}
	past, _ := p.tx.Events(j.task.ID) // readHistory reports a failure
	for _, e := range slices.Backward(past) {
		if member, found := p.Config.Members.Find(e.By); found && member.Type == config.Agent {
			return member.Nickname
		}
	}
	return ""
}

// take adds a job to the round and records the events by which it becomes ours.
func (p *round) take(j *job, records ...events.Event) (err error) {
	overlaps := slices.ContainsFunc(p.busy, func(paths []string) bool { return protect.Overlap(paths, j.task.Paths) })
	if overlaps && j.entrance != recovered || !p.staff(j) {
		return j.lock.Close()
	}
	p.jobs, p.busy = append(p.jobs, j), append(p.busy, j.task.Paths)
	for _, e := range records {
		e.Task = j.task.ID
		if e.Type == events.EventClaim || e.Type == events.EventUnblock {
			e.Run, j.claim.Run = p.id, p.id
		}
		if !j.entrance.byHand() {
			e.By = j.member.Nickname
		}
		if _, err := p.tx.Append(e); err != nil {
			return err
		}
	}
	j.target = p.worktrees.Target(j.claim.Target)
	return j.readHistory(p.tx.State)
}

// stillHeld returns a *worktree.WithdrawnError if the task is no longer this job's.
func (j *job) stillHeld(state *events.State) error {
	entry, err := state.Entry(j.task.ID)
	switch {
	case err != nil:
		return err
	case entry.State != events.Doing:
		return &worktree.WithdrawnError{Task: entry.ID, Why: "it is " + string(entry.State) + " now"}
	case entry.Claim.Run != j.claim.Run:
		return &worktree.WithdrawnError{Task: entry.ID, Why: entry.Owner + " has taken it over"}
	}
	return nil
}
