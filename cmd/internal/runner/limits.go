package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"sdj/cmd/internal/agent"
	"sdj/cmd/internal/config"
	"sdj/cmd/internal/limit"
	"sdj/events"
)

// impatientWait is the longest pause before a retry that --no-wait still takes.
const impatientWait = 10 * time.Second

// turns is one step of a task, such as its edit, on its way through limits.
type turns struct {
	*job
	members []config.Member // who fits, in order
	member  config.Member
	tries   map[string]int // by account
}

// persist runs a step with the first member, and follows the policy when its
// provider is limited (RET-002). A limit uses up no repair.
func (j *job) persist(ctx context.Context, first config.Member, members []config.Member, step func(config.Member) error) error {
	t := &turns{job: j, members: members, member: first, tries: map[string]int{}}
	if err := t.avoidResting(); err != nil {
		return err
	}
	for {
		began := limit.Now()
		t.tries[limit.Account(t.member)]++
		err := step(t.member)
		failure := asSetback(err)
		switch {
		case ctx.Err() != nil:
			return err
		case failure != nil && failure.limit != nil:
			err = t.respond(ctx, failure, began)
		case failure != nil && failure.reason == events.BlockBudget && !j.budget.exhausted():
			err = j.setAside(failure) // it had only its share, and more is free now
		default:
			if err == nil {
				j.rests.Clear(t.member, began)
			}
			return err
		}
		if err != nil {
			return err
		}
	}
}

// avoidResting changes to another member if the provider has been limited since the task began.
func (t *turns) avoidResting() error {
	current, resting := t.rests.Current(t.member)
	if !resting || t.switchMember() {
		return nil
	}
	blocked := limitSetback(t.member, current, current.Until)
	if current.Until.IsZero() {
		return t.putBack(blocked)
	}
	return blocked
}

// putBack releases a task that has met a limit for which another one is already blocked.
func (t *turns) putBack(blocked *setback) error {
	return errors.Join(fmt.Errorf("%w: %s is out (%s)", errPutBack, limit.Account(t.member), blocked.reason), t.noteFailure(blocked))
}

func (t *turns) switchMember() bool {
	i := slices.IndexFunc(t.members, func(m config.Member) bool {
		_, resting := t.rests.Current(m)
		return !resting && t.tries[limit.Account(m)] == 0
	})
	if i >= 0 {
		t.member = t.members[i]
	}
	return i >= 0
}

// respond returns nil if the step is to be run again, by t.member.
func (t *turns) respond(ctx context.Context, failure *setback, began time.Time) error {
	limited := t.member
	policy := t.Config.LimitPolicy(limited.Provider, t.critical)
	r, known, err := t.rests.Note(limited, *failure.limit, began, policy)
	if err != nil {
		return err
	}
	switched := policy.Action == config.ActionTryNext && t.switchMember()
	retryAt, retry := r.RetryTime(policy, t.tries[limit.Account(limited)])
	retry = retry && !switched && (!t.NoWait || retryAt.Sub(r.Since) <= impatientWait)
	blocked := limitSetback(limited, r, limit.ResumeTime(r, policy))
	if !known && !retry {
		t.notice("%s", limit.Describe(limited, r))
	}
	switch {
	case retry:
		t.tell(Progress{Task: t.task.ID, Phase: PhaseWaiting, Member: limited.Nickname, Until: retryAt,
			Text: fmt.Sprintf("%s; trying again in %s", r.Class, retryAt.Sub(limit.Now()).Round(time.Second))})
		r.Until, r.Strikes = retryAt, r.Strikes-1 // the retries have a bound of their own
		return errors.Join(t.rests.Save(limited, r), t.setAside(blocked), t.pause(ctx, retryAt))
	case switched, policy.Action == config.ActionRetry && policy.OnExhausted == config.ActionTryNext && t.switchMember():
		t.say(PhaseRepair, "%s takes over from %s (%s)", t.member.Nickname, limited.Nickname, r.Class)
		return t.setAside(blocked)
	case known && blocked.reason == events.BlockAuth && !t.entrance.byHand():
		return t.putBack(blocked)
	}
	return blocked
}

// setAside records a run that will be repeated, and tells the next one about it.
func (j *job) setAside(failure *setback) error {
	return errors.Join(j.noteFailure(failure), j.record())
}

func (j *job) pause(ctx context.Context, until time.Time) error {
	for limit.Now().Before(until) {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(min(until.Sub(limit.Now()), time.Second)): // a timer stands still while the machine sleeps
		}
	}
	return nil
}

func limitSetback(m config.Member, r limit.Rest, resumeAt time.Time) *setback {
	failure := stop(events.BlockReason(r.Class), "%s stopped (%s): %s", m.Nickname, r.Class, abridge(r.Signal))
	if failure.reason == events.BlockAuth {
		failure.detail += "\nLog in to " + limit.Account(m) + " again."
	}
	failure.limit = &agent.Limit{Class: r.Class, Signal: r.Signal, ResumeAt: resumeAt}
	return failure
}
