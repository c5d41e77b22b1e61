package runner

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"
	"sync/atomic"
	"time"

	"sdj/cmd/internal/config"
	"sdj/events"
	"sdj/gitcore"
	"sdj/protect"
	"sdj/worktree"
)

// entrance is how a job came to its task.
type entrance string

const (
	claimed      entrance = "claimed"
	recovered    entrance = "continued after an interruption"
	retried      entrance = "tried again"
	due          entrance = "resumed after a limit"
	resumed      entrance = "resumed"
	landedByHand entrance = "landing the kept work"
	approved     entrance = "approved"
)

func (e entrance) byHand() bool { return e == resumed || e.withoutAgent() }

func (e entrance) carriesOn() bool { return e == recovered || e == due }

func (e entrance) withoutAgent() bool { return e == landedByHand || e == approved }

// job is one runner's turn at one task.
type job struct {
	*Runner
	task     events.Task
	entrance entrance
	claim    events.Claim
	critical bool
	blocked  *events.Block // what it was resumed from
	target   worktree.Target
	member   config.Member
	members  []config.Member // all that fit
	// firstProvider is that of the member who was chosen at the start.
	firstProvider string
	history       history

	lock      *os.File // the runner's own, which its death frees at once
	processes *os.File // shared with every supervisor, and so held until the last child is dead
	cancel    context.CancelCauseFunc
	landing   atomic.Bool // in the queue, which reads the task's state itself
	over      chan struct{}

	started time.Time
	tree    *worktree.Task
	memo    memo
	attempt int

	restarts   int // how often the task has started over in this run
	completed  bool
	startsOver bool
	fault      error
}

// memo is how far a task has come. It is kept with the worktree, so that a
// later run carries on from there.
type memo struct {
	// Protected is the state of the protected files after setup, when HEAD was ProtectedAt.
	Protected   protect.Fingerprint `json:"protected"`
	ProtectedAt gitcore.OID         `json:"protected_at"`
	// Claim is the event with which this work began.
	Claim string `json:"claim,omitempty"`
	// Watched is HEAD while an agent runs.
	Watched gitcore.OID `json:"watched,omitempty"`

	Edited bool `json:"edited,omitempty"` // the agent is done, and the checks are next
	// StandsFor is the brief for which the edit need not be made again, since nothing was wrong with it.
	StandsFor string   `json:"stands_for,omitempty"`
	Unchanged bool     `json:"unchanged,omitempty"`
	Summary   string   `json:"summary,omitempty"`
	Handoff   string   `json:"handoff,omitempty"`
	Editors   []string `json:"editors,omitempty"`
	Repairs   int      `json:"repairs,omitempty"`
	Feedback  string   `json:"feedback,omitempty"`  // what went wrong last
	CutShort  string   `json:"cut_short,omitempty"` // the limit that ended the last run

	// The trees that need not be reviewed, reported on or approved again.
	Reviewed gitcore.OID `json:"reviewed,omitempty"`
	Reported gitcore.OID `json:"reported,omitempty"`
	Approved gitcore.OID `json:"approved,omitempty"`

	Allowed []gitcore.Change `json:"allowed,omitempty"` // protected changes that a human has let through

	HandedOff gitcore.OID `json:"handed_off,omitempty"` // the merge by which the last of those landed
	Pending   []evidence  `json:"pending,omitempty"`    // not on the ledger yet
}

const memoNote = "memo"

func (j *job) remember() error {
	if j.tree == nil {
		return nil
	}
	return j.tree.Save(memoNote, j.memo)
}

func (j *job) run(ctx context.Context) {
	defer close(j.over)
	defer j.lock.Close()
	j.started = time.Now()
	gc := j.Repo.WatchGC()
	var err error
	// This waits for the agents of a runner that was killed to be gone too.
	if j.processes, err = j.Repo.Lock(processesLock(j.project, j.task.ID)); err == nil {
		defer j.processes.Close()
		err = j.perform(ctx)
	}
	if why := j.reasonToStartOver(ctx, err, gc); why != "" {
		j.say(PhaseNotice, "checking the work again, since %s", why)
		j.startsOver, j.fault = true, j.remember()
	} else if err != nil {
		j.fault = j.conclude(ctx, err)
	}
	if j.fault != nil {
		j.say(PhaseError, "%v", j.fault)
	}
}

func (j *job) perform(ctx context.Context) error {
	if j.task.Milestone {
		return j.completeWithoutWork("everything that it needs is finished")
	}
	if j.task.Mode == events.ModeReview && j.entrance == approved {
		return j.completeWithoutWork("the review passed, and is approved")
	}
	j.say(PhaseStart, "%s (%s)", j.task.Title, j.entrance)
	if err := j.checkNeeds(); err != nil {
		return err
	}
	if j.task.Mode == events.ModeReview {
		return j.reviewTarget(ctx)
	}
	if landed, err := j.finishEarlierLanding(); landed || err != nil {
		return err
	}
	if err := j.open(); err != nil {
		return err
	}
	for {
		err := j.deliver(ctx)
		if err == nil {
			j.cleanUp()
			return nil
		}
		if err := j.arrangeRepair(ctx, err); err != nil {
			return err
		}
	}
}

// deliver is one attempt, in the order that GIT-002 fixes.
func (j *job) deliver(ctx context.Context) error {
	if err := j.prepare(ctx); err != nil {
		return err
	}
	if err := j.edit(ctx); err != nil {
		return err
	}
	if err := j.Ledger.View(j.stillDefined); err != nil {
		return err
	}
	arrived := j.queue(j.target).Expect()
	defer arrived()
	change, err := j.guard()
	if err != nil {
		return err
	}
	if err := j.verify(ctx, &change); err != nil {
		return err
	}
	if j.task.Review || j.Config.Reporter != "" {
		arrived() // another agent's run is too long for the queue to wait out
	}
	if err := j.review(ctx, change); err != nil {
		return err
	}
	if err := j.report(ctx, change); err != nil {
		return err
	}
	if change.empty {
		return j.completeUnchanged()
	}
	if err := j.record(); err != nil {
		return err
	}
	if err := j.commit(ctx, &change); err != nil {
		return err
	}
	if j.Config.Land == config.LandPR {
		return j.propose(ctx, change)
	}
	return j.land(change, arrived)
}

// arrangeRepair returns nil if the agent gets another try, and else what stops the task.
func (j *job) arrangeRepair(ctx context.Context, cause error) error {
	failure := asSetback(cause)
	if failure == nil || !failure.repairable || ctx.Err() != nil {
		return cause
	}
	catchUp := failure.phase == PhaseIntegrate
	if failure.reason == events.BlockVerifyFailed {
		wasRed, err := j.checkTarget(failure)
		if err != nil {
			return errors.Join(err, j.noteFailure(failure))
		}
		catchUp = catchUp || wasRed
	}
	if j.entrance.withoutAgent() || j.memo.Repairs >= int(j.Config.MaxRepairs) {
		return failure
	}
	j.memo.Repairs++
	if err := j.setAside(failure); err != nil {
		return err
	}
	j.say(PhaseRepair, "%d of %d: %s", j.memo.Repairs, j.Config.MaxRepairs, firstLine(failure.detail))
	if catchUp {
		return j.catchUp(false)
	}
	return nil
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return line
}

// completeWithoutWork finishes a milestone or a review task, which may have been an edit before.
func (j *job) completeWithoutWork(why string) error {
	if err := cmp.Or(j.Ledger.View(j.stillDefined), CheckCompletable(j.Repo, j.project, j.task, j.claim)); err != nil {
		return err
	}
	if j.task.Approve && j.entrance != approved {
		return stop(events.BlockAwaitingApproval, "%s", why)
	}
	return j.complete("", why)
}

// completeUnchanged finishes a task whose work, if any, the target has already.
func (j *job) completeUnchanged() error {
	if err := j.Ledger.View(j.stillDefined); err != nil {
		return err
	}
	if j.task.Approve && j.entrance != approved && j.memo.HandedOff == "" {
		return stop(events.BlockAwaitingApproval, "unchanged: %s", j.memo.Summary)
	}
	if err := j.catchUp(false); err != nil { // so that the worktree holds nothing of its own
		return err
	}
	if j.memo.HandedOff != "" {
		return j.complete(j.memo.HandedOff, "all of it landed through the hand-off")
	}
	return j.complete("", "unchanged: "+j.memo.Summary)
}

func (j *job) cleanUp() {
	j.dropShared()
	if err := j.tree.Remove(); err != nil {
		j.say(PhaseNotice, "the worktree is kept: %v", err)
	}
}
