package worktree

import (
	"context"
	"errors"
	"slices"
	"sync"
	"time"
)

const (
	// maxGather is how long a stack waits for an announced task when nobody comes or goes.
	maxGather = 5 * time.Second
	// maxMisses is how many stacks linger for a task whose agent is still at work.
	maxMisses = 2
	// lockGrace is how long a lock file is waited for without a word, whatever the patience.
	lockGrace = 3 * time.Second
)

// Expect announces a landing, so that a stack about to be built waits a little
// for it. Call arrived, as often as convenient, once it is no longer on its way.
func (q *Queue) Expect() (arrived func()) {
	key := new(int)
	q.update(func() { q.expected[key] = true })
	return sync.OnceFunc(func() { q.update(func() { delete(q.expected, key) }) })
}

func (q *Queue) pending() []*ticket {
	q.mu.Lock()
	defer q.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(q.waiting), (*ticket).finished)
}

// gather waits for company, until none can come or none has come for a while.
// Without checks there is no run to share, and so no reason to wait.
func (q *Queue) gather(ctx context.Context) {
	tickets := q.pending()
	if q.Verify == nil || len(tickets) == 0 || tickets[0].gathered {
		return
	}
	for stirred := time.Now(); ctx.Err() == nil && time.Since(stirred) < q.worthWaiting(tickets[0].linger); {
		select {
		case <-q.changed:
			stirred = time.Now()
		case <-time.After(10 * time.Millisecond): // a task that blocks leaves without a word
		}
	}
	for _, task := range q.underway() {
		q.missed[task]++
	}
	for _, t := range q.pending() {
		t.gathered = true
	}
	q.update(func() { clear(q.expected) }) // a check that hangs holds up one stack only
}

func (q *Queue) underway() []string {
	if q.Underway == nil {
		return nil
	}
	return q.Underway()
}

// worthWaiting is how long a silence may last before the stack is built.
func (q *Queue) worthWaiting(linger time.Duration) time.Duration {
	others := q.underway()
	q.mu.Lock()
	defer q.mu.Unlock()
	others = slices.DeleteFunc(others, func(task string) bool {
		return slices.ContainsFunc(q.waiting, func(t *ticket) bool { return t.Task == task && !t.finished() })
	})
	switch {
	case q.Underway != nil && len(others) == 0:
		return 0
	case len(q.expected) > 0:
		return maxGather
	case q.Underway == nil || slices.ContainsFunc(others, func(task string) bool { return q.missed[task] < maxMisses }):
		return linger
	}
	return 0
}

// awaitUser waits for the user's merge, rebase, bisect or lock file to go. It
// holds no lock of ours meanwhile.
func (q *Queue) awaitUser(ctx context.Context) error {
	start, told := time.Now(), false
	for ctx.Err() == nil && len(q.pending()) > 0 {
		_, err := q.target.checkout()
		busy, isBusy := errors.AsType[*DirtyError](err)
		waited := time.Since(start)
		switch {
		case !isBusy:
			return err
		case busy.Lock != "" && waited < lockGrace:
		case waited >= q.Patience:
			return err
		case !told:
			q.Waiting(err)
			told = true
		default:
			q.dropWithdrawn()
		}
		time.Sleep(min(time.Millisecond+waited/4, 250*time.Millisecond))
	}
	return ctx.Err()
}

func (q *Queue) dropWithdrawn() {
	if q.Withdrawn == nil {
		return
	}
	for _, t := range q.pending() {
		if withdrawn, ok := errors.AsType[*WithdrawnError](q.Withdrawn(t.Task)); ok {
			t.finish("", withdrawn)
		}
	}
}
