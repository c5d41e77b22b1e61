package worktree

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"sdj/gitcore"
)

// Landing asks for a task's branch to be merged into the target.
type Landing struct {
	Task    string
	Head    gitcore.Commit
	Base    gitcore.OID // the newest commit of the target that Head contains
	Message string
	Passed  gitcore.OID      // a tree that is known to pass, if any
	InPlace []gitcore.Change // see Task.MadeInPlace
	// Admit may refuse what the merge would really change.
	Admit func(changes []gitcore.Change) error
}

// Landed is a task and its merge commit.
type Landed struct {
	Task  string
	Merge gitcore.OID
}

// CheckError means that setup or verify ran and failed.
type CheckError struct{ Err error }

func (e *CheckError) Error() string { return e.Err.Error() }
func (e *CheckError) Unwrap() error { return e.Err }

// WithdrawnError means that a task must no longer land.
type WithdrawnError struct{ Task, Why string }

func (e *WithdrawnError) Error() string { return e.Task + " was not landed: " + e.Why }

// QueueOptions connect a Queue to the checks and to the ledger.
type QueueOptions struct {
	// Setup and Verify return the action for a tree that holds the given tasks
	// (none for the target itself). An action returns a *CheckError when a
	// command fails. Verify is nil when there are no checks.
	Setup, Verify func(tasks []string) Action
	// Publish calls move and records the landings, or returns a *WithdrawnError.
	Publish func(landed []Landed, move func() error) error
	// Refresh, if set, brings the target up to date before a stack is built on it.
	Refresh func() error
	// Patience is how long to wait for the user's merge, rebase or bisect to end.
	Patience time.Duration
	// Waiting is told once for each such wait.
	Waiting func(reason error)
	// Withdrawn, if set, returns a *WithdrawnError for a task that need not wait any longer.
	Withdrawn func(task string) error
	// Underway, if set, lists the tasks that are being worked on and may yet come.
	Underway func() []string
}

// Queue lands tasks on one target. It stacks those that are waiting, verifies
// the stack once, and bisects it if that fails. An OS lock makes it the only
// writer among all runners.
type Queue struct {
	QueueOptions
	target Target
	bench  bench

	mu       sync.Mutex
	waiting  []*ticket
	expected map[*int]bool // announced landings
	draining bool
	changed  chan struct{}

	// Only the drain uses these.
	missed   map[string]int  // how many stacks have waited for a task in vain
	suspects map[string]bool // tasks that have made a stack fail
	movedAt  time.Time
	lineage  lineage
	gc       gitcore.GCWatch // since the round began

	verdicts map[gitcore.OID]error // by tree; guarded by the OS lock and turn
	turn     sync.Mutex
}

type ticket struct {
	Landing
	linger   time.Duration
	gathered bool
	done     chan struct{}
	merge    gitcore.OID
	err      error
}

func (t *ticket) finish(merge gitcore.OID, err error) {
	if !t.finished() {
		t.merge, t.err = merge, err
		close(t.done)
	}
}

func (t *ticket) finished() bool {
	select {
	case <-t.done:
		return true
	default:
		return false
	}
}

// NewQueue touches nothing on disk until a task arrives.
func NewQueue(target Target, options QueueOptions) *Queue {
	return &Queue{
		QueueOptions: options, target: target, bench: target.manager.bench(target.Name),
		changed: make(chan struct{}, 1), verdicts: map[gitcore.OID]error{},
		expected: map[*int]bool{}, missed: map[string]int{}, suspects: map[string]bool{}, movedAt: time.Now(),
	}
}

func (q *Queue) update(change func()) {
	q.mu.Lock()
	change()
	q.mu.Unlock()
	select {
	case q.changed <- struct{}{}:
	default:
	}
}

// Land returns the task's merge commit once the target has it. The stack waits
// up to linger for company. All landings of a Queue share one ctx.
func (q *Queue) Land(ctx context.Context, landing Landing, linger time.Duration, arrived func()) (gitcore.OID, error) {
	t := &ticket{Landing: landing, linger: linger, done: make(chan struct{})}
	q.update(func() {
		q.waiting = append(q.waiting, t)
		if !q.draining {
			q.draining = true
			go q.drain(ctx)
		}
	})
	arrived()
	<-t.done
	return t.merge, t.err
}

// maxRebuilds bounds the rounds in a row that come to nothing because the user keeps getting in between.
const maxRebuilds = 200

func (q *Queue) drain(ctx context.Context) {
	for idleRounds := 0; ; {
		q.gather(ctx)
		err := q.awaitUser(ctx)
		tickets := q.open()
		if len(tickets) == 0 {
			return
		}
		if err == nil {
			err = q.exclusively(ctx, func() error { return q.round(ctx, tickets) })
		}
		if idleRounds++; slices.ContainsFunc(tickets, (*ticket).finished) {
			idleRounds = 0
		}
		if err == nil || lostRace(err) && idleRounds < maxRebuilds {
			continue
		}
		for _, t := range tickets {
			t.finish("", err)
		}
	}
}

// lostRace reports whether a git command of the user's came between a look and a move.
func lostRace(err error) bool {
	return errors.Is(err, gitcore.ErrRefMoved) || errors.Is(err, gitcore.ErrFilesInTheWay) ||
		errors.Is(err, gitcore.ErrPruned) || gitcore.IsLocked(err)
}

// open returns the unfinished tickets. With none left, the drain is over.
func (q *Queue) open() []*ticket {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.waiting = slices.DeleteFunc(q.waiting, (*ticket).finished)
	q.draining = len(q.waiting) > 0
	return slices.Clone(q.waiting)
}

func (q *Queue) exclusively(ctx context.Context, work func() error) error {
	q.turn.Lock()
	defer q.turn.Unlock()
	lock, err := q.target.manager.repo.AwaitLock(ctx, q.bench.lockName())
	if err != nil {
		return err
	}
	defer lock.Close()
	return work()
}

// round builds one stack, lands the part of it that passes and turns away the
// task that made it fail. The tasks above that one stay for the next round.
func (q *Queue) round(ctx context.Context, tickets []*ticket) error {
	if q.Refresh != nil {
		if err := q.Refresh(); err != nil {
			return err
		}
	}
	tip, err := q.target.Tip()
	if err != nil {
		return err
	}
	q.gc = q.target.manager.repo.WatchGC()
	layers := q.stack(ctx, tip, tickets)
	green, failure, err := bisect(len(layers), func(n int) error { return q.verifyLayers(ctx, layers[:n]) })
	if err != nil {
		return err
	}
	if green > 0 {
		if landed, err := q.publish(ctx, tip, layers[:green]); !landed {
			return err
		}
	}
	if failure == nil {
		return nil
	}
	return q.turnAway(ctx, tip, layers, green, failure)
}

// turnAway fails the layer above the green ones or, if the target itself is
// red, all of them: then there is no culprit to search for.
func (q *Queue) turnAway(ctx context.Context, tip gitcore.Commit, layers []layer, green int, failure *CheckError) error {
	if green == 0 && len(layers) > 1 {
		err := q.verify(ctx, tip, nil)
		if _, red := errors.AsType[*CheckError](err); red {
			for _, l := range layers {
				l.finish("", failure)
			}
			return nil
		} else if err != nil {
			return err
		}
	}
	q.suspects[layers[green].Task] = true
	layers[green].finish("", failure)
	return nil
}

func (q *Queue) verifyLayers(ctx context.Context, layers []layer) error {
	top := layers[len(layers)-1]
	if top.Passed == top.merge.Tree {
		q.verdicts[top.Passed] = nil
		return nil
	}
	tasks := make([]string, len(layers))
	for i, l := range layers {
		tasks[i] = l.Task
	}
	return q.verify(ctx, top.merge, tasks)
}

func (q *Queue) verify(ctx context.Context, commit gitcore.Commit, tasks []string) error {
	if verdict, known := q.verdicts[commit.Tree]; known || q.Verify == nil {
		return verdict
	}
	err := q.bench.checkOut(ctx, commit, q.Setup(tasks))
	if err == nil {
		err = q.Verify(tasks)(ctx, Site{Dir: q.bench.dir})
	}
	// A stack that failed is tried afresh after a repair, in case the check was flaky.
	var failed *CheckError
	if err == nil || len(tasks) == 0 && errors.As(err, &failed) {
		q.verdicts[commit.Tree] = err
	}
	return err
}

// VerifyTarget runs the checks on a commit of the target itself, once for each tree.
func (q *Queue) VerifyTarget(ctx context.Context, commit gitcore.Commit) error {
	return q.exclusively(ctx, func() error { return q.verify(ctx, commit, nil) })
}

// publish moves the target to the top layer. When that fails for one task's
// sake, it turns that task away and returns no error.
func (q *Queue) publish(ctx context.Context, tip gitcore.Commit, layers []layer) (bool, error) {
	if ctx.Err() != nil {
		return false, ctx.Err()
	}
	var landed []Landed
	var copies []gitcore.Change
	for _, l := range layers {
		landed, copies = append(landed, Landed{l.Task, l.merge.ID}), append(copies, l.InPlace...)
	}
	top, moved := layers[len(layers)-1].merge, false
	if m := q.target.manager; m.Remote != nil { // a push of lost objects looks like a lost connection
		if err := m.repo.Secure(q.gc, tip.ID, top.ID); err != nil {
			return false, err
		}
	}
	err := q.Publish(landed, sync.OnceValue(func() error {
		err := q.target.move(step{from: tip, to: top, copies: copies, since: q.movedAt, written: &q.gc})
		moved = err == nil
		return err
	}))

	var withdrawn *WithdrawnError
	var dirty *DirtyError
	switch {
	case err == nil:
		q.movedAt = time.Now()
		q.lineage.advance(top.ID)
		for _, l := range layers {
			l.finish(l.merge.ID, nil)
		}
		return true, nil
	case moved && lostRace(err): // the cause is not wrapped, since another round would merge them twice
		return false, fmt.Errorf("record the landing on %s: %s", q.target.Name, err.Error())
	case errors.As(err, &withdrawn):
		layers[slices.IndexFunc(layers, func(l layer) bool { return l.Task == withdrawn.Task })].finish("", err)
		return false, nil
	case errors.As(err, &dirty) && (dirty.Lock != "" || dirty.Operation != "" || blame(layers, dirty)):
		return false, nil
	}
	return false, fmt.Errorf("land on %s: %w", q.target.Name, err)
}

// Close returns the worktree that verified merged trees to the pool, unless it holds a setup that the next run can use.
func (q *Queue) Close() error {
	if q.target.manager.SetupID != "" || !gitcore.Exists(q.bench.dir) {
		return nil
	}
	lock, err := q.target.manager.repo.TryLock(q.bench.lockName())
	if errors.Is(err, gitcore.ErrBusy) {
		return nil // another runner is using it, and will do this
	} else if err != nil {
		return err
	}
	defer lock.Close()
	return q.bench.clear()
}
