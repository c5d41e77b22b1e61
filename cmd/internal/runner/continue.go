package runner

import (
	"context"
	"errors"
	"slices"

	"sdj/events"
	"sdj/gitcore"
	"sdj/protect"
	"sdj/worktree"
)

// Resume runs an agent again in a blocked task's kept worktree, with the target merged in.
func (r *Runner) Resume(ctx context.Context, id, note string) (Summary, error) {
	return r.continueTask(ctx, id, resumed, note)
}

// Land takes a kept worktree through the guards, the checks and the queue, without an agent.
func (r *Runner) Land(ctx context.Context, id string) (Summary, error) {
	return r.continueTask(ctx, id, landedByHand, "")
}

// Approve lands a task that waits for a human's approval.
func (r *Runner) Approve(ctx context.Context, id string) (Summary, error) {
	return r.continueTask(ctx, id, approved, "")
}

func (r *Runner) continueTask(ctx context.Context, id string, how entrance, note string) (Summary, error) {
	connect := r.connect
	if how == approved {
		connect = r.connectToApprove
	}
	if err := connect(ctx, id); err != nil {
		return Summary{}, err
	}
	var entry events.Entry
	err := r.Ledger.View(func(state *events.State) (err error) {
		if entry, err = state.Entry(id); err != nil {
			return err
		}
		return r.checkContinuable(state, entry, how)
	})
	if err != nil {
		return Summary{}, err
	}
	target := r.worktrees.Target(entry.Claim.Target)
	if target.Name == "" {
		if target, err = r.DefaultTarget(); err != nil {
			return Summary{}, err
		}
	}
	if _, err := target.Tip(); err != nil {
		return Summary{}, err
	}
	if how == resumed && r.madeElsewhere(entry.Claim) {
		if kept, err := r.worktrees.Kept(entry.ID); err == nil && !kept {
			r.notice("%s starts afresh: its work so far stays in the clone that ran it", entry.ID)
		}
	}
	s := &schedule{Runner: r, scope: scope{named: []string{entry.ID}, allowed: map[string]bool{entry.ID: true}}}
	hand := &byHand{id: entry.ID, how: how, target: target.Name, note: note}
	s.pick = hand.pick
	return s.run(ctx, target)
}

// connectToApprove keeps an approval from covering what was pushed after the last fetch, which `diff` cannot have shown.
func (r *Runner) connectToApprove(ctx context.Context, id string) error {
	before, err := r.Repo.Refs("refs/remotes/*/" + worktree.Branch(r.project, id))
	if err != nil {
		return err
	}
	if err := r.connect(ctx, id); err != nil {
		return err
	}
	now, err := r.worktrees.SharedTip(id)
	if err != nil || now == "" || len(before) == 0 || slices.ContainsFunc(before, func(ref gitcore.Ref) bool { return ref.ID == now }) {
		return err
	}
	return gitcore.Refuse("SEC-001", "the branch of %s on %s has changed since you last fetched; read `git sdj diff %[1]s` again, then approve it", id, r.remote.Name)
}

// byHand is the one task of a resume, a land or an approve.
type byHand struct {
	id, target, note string
	how              entrance
	last             *job
	told             bool // that it waits
}

func (h *byHand) pick(p *round) (err error) {
	entry, err := p.tx.Entry(h.id)
	switch {
	case err != nil || p.schedule.jobs[h.id] != nil || p.passed[h.id] || slices.Contains(p.summary.Done, h.id):
		return err
	case h.last == nil || h.last.cancel == nil: // not started yet, or picked in a write that lost a race
		if err := p.checkContinuable(p.tx.State, entry, h.how); err != nil {
			return err
		}
		return h.take(p, entry)
	case entry.State == events.Doing && p.restarts[h.id] > h.last.restarts:
		if h.note = ""; !h.how.withoutAgent() {
			h.how = recovered
		}
		return h.take(p, entry)
	case entry.Block != nil && entry.Block.ResumeAt != nil && !h.how.withoutAgent():
		return p.considerBlocked(entry) // it met a limit, which is waited out as in any run
	}
	return nil
}

func (h *byHand) take(p *round, entry events.Entry) error {
	j, err := p.newJob(entry, h.how)
	if err != nil {
		return err
	}
	if j == nil {
		return errTaken(h.id)
	}
	h.last, j.claim.Target, j.blocked = j, h.target, entry.Block
	if other, err := p.overlapping(j); other != "" || err != nil {
		p.holdUp(other + " is under way, and its paths overlap (SEL-001)")
		if p.waiting = true; !h.told {
			p.notice("%s waits for %s, whose paths overlap (SEL-001)", h.id, other)
			h.told = true
		}
		return errors.Join(err, j.lock.Close())
	}
	switch {
	case entry.State == events.Blocked:
		return p.take(j, events.Event{Type: events.EventUnblock, Target: h.target, Msg: h.note})
	case entry.Claim.Run == "" || p.madeElsewhere(entry.Claim) || holder(entry.Claim.Run).leased() != (p.lease != nil):
		// Only an unblock names a run, by which a crash is recovered and a remote keeps its say.
		handOver := &events.Block{Reason: events.BlockManual, Detail: "handed to a runner"}
		return p.take(j, events.Event{Type: events.EventBlock, Block: handOver, Msg: handOver.Detail},
			events.Event{Type: events.EventUnblock, Target: h.target, Msg: h.note})
	case h.note != "":
		return p.take(j, events.Event{Type: events.EventNote, Msg: h.note})
	}
	return p.take(j)
}

// overlapping names a task that another runner is working on in the same paths, or returns "".
func (p *round) overlapping(j *job) (string, error) {
	for _, entry := range p.tx.Entries(events.Doing) {
		if j.entrance.withoutAgent() || entry.ID == j.task.ID || !Busy(p.Repo, p.project, entry.ID) {
			continue
		}
		if task, err := p.tx.Task(entry.ID); err != nil || protect.Overlap(task.Paths, j.task.Paths) {
			return entry.ID, err
		}
	}
	return "", nil
}

func (r *Runner) checkContinuable(state *events.State, entry events.Entry, how entrance) error {
	if entry.State != events.Blocked && entry.State != events.Doing {
		next := "there is nothing left to do"
		if entry.State == events.Todo {
			next = "start it with `git sdj run " + entry.ID + "`"
		}
		return gitcore.Refuse("STA-001", "%s is %s, not blocked; %s", entry.ID, entry.State, next)
	}
	if how == approved && (entry.Block == nil || entry.Block.Reason != events.BlockAwaitingApproval) {
		return gitcore.Refuse("STA-001", "%s is not waiting for approval; `git sdj show %[1]s` says where it stands", entry.ID)
	}
	if entry.Human && how == resumed && r.Member == "" && entry.Claim.Run == "" {
		return gitcore.Refuse("SEL-001", "%s is marked human; to give it to an agent, add --member NICKNAME", entry.ID)
	}
	if h := holder(entry.Claim.Run); entry.State == events.Doing && h.leased() && !r.madeHere(entry.Claim.Run) {
		return gitcore.Refuse("STA-001", "another worker holds %s; a run takes it over once its lease has expired", entry.ID)
	}
	if !how.withoutAgent() {
		return nil
	}
	return r.checkLandable(state, entry, how)
}

// checkLandable refuses a land or an approve that has nothing to work on.
func (r *Runner) checkLandable(state *events.State, entry events.Entry, how entrance) error {
	task, err := state.Task(entry.ID)
	if err != nil {
		return err
	}
	if task.Milestone || task.Mode == events.ModeReview {
		if how == approved {
			return nil
		}
		return gitcore.Refuse("GIT-002", "%s is a milestone or a review, and lands nothing; go on with `git sdj resume %[1]s`, "+
			"or first make it an ordinary task with `git sdj edit %[1]s --mode edit --no-milestone`", entry.ID)
	}
	if kept, err := r.worktrees.Kept(entry.ID); err != nil || kept {
		return err
	}
	if r.madeElsewhere(entry.Claim) {
		return gitcore.Refuse("GIT-002", "the work of %s is in the clone that ran it; go on there, or start afresh here with `git sdj resume %[1]s`", entry.ID)
	}
	return gitcore.Refuse("GIT-002", "%s has no branch or worktree to land; start an agent on it with `git sdj resume %[1]s`", entry.ID)
}
