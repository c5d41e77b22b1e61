package runner

import (
	"cmp"
	"context"

	"sdj/events"
	"sdj/gitcore"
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
	if err := r.connect(ctx, id); err != nil {
		return Summary{}, err
	}
	var entry events.Entry
	err := r.Ledger.View(func(state *events.State) (err error) {
		if entry, err = state.Entry(id); err != nil {
			return err
		}
		return r.checkContinuable(entry, how)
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
	s := &schedule{Runner: r, scope: scope{named: []string{entry.ID}, allowed: map[string]bool{entry.ID: true}}}
	var started *job
	s.pick = func(p *round) (err error) {
		if started == nil || started.cancel == nil { // not picked yet, or in a write that lost a race
			started, err = p.takeByHand(entry.ID, how, target.Name, note)
			return err
		}
		if now, err := p.tx.Entry(entry.ID); err == nil && now.Block != nil && now.Block.ResumeAt != nil && !how.withoutAgent() {
			return p.considerBlocked(now) // it met a limit, which is waited out as in any run
		}
		return nil
	}
	return s.run(ctx, target)
}

func (p *round) takeByHand(id string, how entrance, target, note string) (*job, error) {
	entry, err := p.tx.Entry(id)
	if err := cmp.Or(err, p.checkContinuable(entry, how)); err != nil {
		return nil, err
	}
	j, err := p.newJob(entry, how)
	if err != nil {
		return nil, err
	}
	if j == nil {
		return nil, errTaken(id)
	}
	j.claim.Target, j.blocked, j.noted = target, entry.Block, note != ""
	var records []events.Event
	if entry.State == events.Blocked {
		records = append(records, events.Event{Type: events.EventUnblock, Target: target, Msg: note})
	} else if note != "" {
		records = append(records, events.Event{Type: events.EventNote, Msg: note})
	}
	return j, p.take(j, records...)
}

func (r *Runner) checkContinuable(entry events.Entry, how entrance) error {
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
	shared, sharedErr := r.sharedTip(entry.ID)
	kept, err := r.worktrees.Kept(entry.ID)
	if err = cmp.Or(err, sharedErr); err == nil && !kept && shared == "" && how != resumed {
		return gitcore.Refuse("GIT-002", "%s has no branch or worktree to land; start an agent on it with `git sdj resume %[1]s`", entry.ID)
	}
	return err
}
