package events

import (
	"context"
	"errors"
	"time"

	"github.com/cenkalti/backoff/v5"

	"sdj/gitcore"
)

// maxFruitless ends a run of stale rejections in which nobody else got a write
// in either: a lock left on the server, or a further ref that cannot fast-forward.
const maxFruitless = 40

// exchange is one call's dealings with a remote, over as many attempts as it takes.
type exchange struct {
	*Ledger
	Authority
	report SyncReport

	failure   error         // of the attempt's fetch or push, as opposed to a callback's
	doubted   []gitcore.OID // commits whose push got no answer
	seen      gitcore.OID   // the remote's tip at the last fetch
	fruitless int           // stale rejections since that changed
}

func (l *Ledger) newExchange(authority Authority) *exchange {
	if authority.Context == nil {
		authority.Context = context.Background()
	}
	return &exchange{Ledger: l, Authority: authority, report: emptyReport(authority.Remote)}
}

func emptyReport(remote gitcore.Remote) SyncReport {
	return SyncReport{Remote: remote.Name, Renamed: []Rename{}, Conflicts: []Conflict{}}
}

func (x *exchange) sync() error {
	return x.persist(func() error {
		theirs, err := x.receive()
		if err != nil {
			return err
		}
		if err := x.refresh(); err != nil {
			return err
		}
		ours := x.state.head.ID
		x.report.Tip, x.report.Tasks, x.report.Events = ours, x.state.Len(), x.state.EventCount()
		if ours == theirs.ID {
			return nil
		}
		if err := x.push(ours); err != nil {
			return err
		}
		x.report.Sent = true
		return x.store.repo.UpdateRefs(x.accept(theirs.ID, ours))
	})
}

func (x *exchange) update(by string, change func(*Tx) error) error {
	stale := false
	return x.persist(func() error {
		if stale {
			if taken, err := x.catchUpWithRemote(); err != nil || taken {
				return err
			}
		}
		stale = true
		return x.transact(by, change, x.publish)
	})
}

// catchUpWithRemote also reports whether a push that got no answer was taken.
func (x *exchange) catchUpWithRemote() (taken bool, err error) {
	theirs, err := x.receive()
	for _, commit := range x.doubted {
		if err == nil && !taken {
			taken, err = x.store.continues(commit, theirs)
		}
	}
	return taken, err
}

// publish pushes a transaction, and only then makes it the local ledger.
func (x *exchange) publish(tx *Tx) error {
	wrote := len(tx.unsaved) > 0
	if !wrote && len(tx.pushes) == 0 {
		return nil
	}
	accepted, err := x.store.repo.Resolve(x.acceptedRef())
	if err != nil {
		return err
	}
	head, err := tx.build()
	if err != nil {
		return err
	}
	if err := x.push(head.ID, tx.pushes...); err != nil {
		if _, unanswered := errors.AsType[*gitcore.UnreachableError](err); unanswered && wrote {
			x.doubted = append(x.doubted, head.ID)
		}
		return err
	}
	// The write counts by now. If the local ref cannot follow, it is as if the
	// answer had been lost: the next attempt fetches the commit.
	if err := x.store.move(tx.head.ID, head.ID, x.accept(accepted, head.ID)); err != nil {
		if wrote {
			x.doubted = append(x.doubted, head.ID)
		}
		return errOvertaken
	}
	tx.head = head
	x.grew(tx.State, tx.unsaved)
	return nil
}

func (x *exchange) push(ledger gitcore.OID, refs ...gitcore.Ref) error {
	if ledger != "" {
		refs = append([]gitcore.Ref{{Name: x.store.ref, ID: ledger}}, refs...)
	}
	x.failure = x.Remote.Push(x.Context, refs...)
	return x.failure
}

// persist repeats an attempt, under the locks, for as long as the remote's
// answer gives hope. It waits without them.
func (x *exchange) persist(attempt func() error) error {
	pace := backoff.NewExponentialBackOff()
	pace.InitialInterval, pace.MaxInterval, pace.RandomizationFactor = 4*time.Millisecond, 150*time.Millisecond, 1
	for {
		x.failure = nil
		err := x.exclusively(attempt)
		if x.Replayed != nil && x.report.Kept != "" {
			x.Replayed(x.report)
			x.report = emptyReport(x.Remote)
		}
		if err == nil || x.failure == nil {
			return err
		}
		if err := x.await(err, pace); err != nil {
			return err
		}
	}
}

// await returns nil when it is time for another attempt.
func (x *exchange) await(err error, pace backoff.BackOff) error {
	if _, unreachable := errors.AsType[*gitcore.UnreachableError](err); unreachable && x.Offline != nil {
		return x.Offline(err)
	}
	rejected, ok := errors.AsType[*gitcore.RejectedError](err)
	if x.fruitless++; !ok || !rejected.Stale || x.fruitless > maxFruitless {
		return err
	}
	select {
	case <-x.Context.Done():
		return context.Cause(x.Context)
	case <-time.After(pace.NextBackOff()):
		return nil
	}
}
