package runner

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"sdj/cmd/internal/config"
	"sdj/events"
	"sdj/gitcore"
	"sdj/worktree"
)

// impatientOutage is how long --no-wait bears with a server that does not answer.
const impatientOutage = 30 * time.Second

// link is the state of the connection to the remote.
type link struct {
	ctx      context.Context //nolint:containedctx // a wait for the server ends with the command
	refspecs []string

	mu        sync.Mutex
	reached   bool      // at least once
	lostAt    time.Time // the start of the latest outage
	failedAt  time.Time
	fetchedAt time.Time
}

// connect fetches what a command needs from the remote, if it uses one. A task
// that was claimed under a remote's authority stays under it.
func (r *Runner) connect(ctx context.Context, task string) error {
	claim := r.claimOf(task)
	if r.Remote == "" && holder(claim.Run).leased() {
		if r.Remote = soleRemote(r.Repo, r.project); r.Remote == "" {
			return gitcore.Invalid("%s belongs to a shared backlog; name its remote with --remote", task)
		}
	}
	if r.Remote == "" && r.Config.Land != config.LandPR {
		return nil
	}
	remote, err := r.Repo.Remote(cmp.Or(r.Remote, "origin"))
	if err != nil {
		return err
	}
	if r.InPlace {
		return gitcore.Invalid("--in-place lands in this checkout, so it cannot be used with --remote or `land: pr`")
	}
	r.remote, r.worktrees.Remote, r.link.ctx = &remote, &remote, ctx
	if r.Remote != "" {
		r.lease = newLease(r)
	}
	if claim.Target == "" {
		target, err := r.DefaultTarget()
		if err != nil {
			return err
		}
		claim.Target = target.Name
	}
	if err := r.follow(claim.Target); err != nil {
		return err
	}
	if fetched := r.claimOf(task).Target; fetched != "" && fetched != claim.Target {
		return r.follow(fetched)
	}
	return nil
}

// checkSettingsCurrent stops a clone whose checks are older than the remote target's, since no landing updates its files.
func (r *Runner) checkSettingsCurrent() error {
	tip, err := r.worktrees.Target(r.followed).Tip()
	if err != nil {
		return err
	}
	head, err := r.Repo.Resolve("HEAD")
	if err != nil || head == "" {
		return err
	}
	fork, err := r.Repo.MergeBase(head, tip.ID)
	if err != nil || fork == "" {
		return err
	}
	then, thenErr := r.Repo.Resolve(string(fork) + ":" + config.DefaultsFile)
	now, nowErr := r.Repo.Resolve(string(tip.ID) + ":" + config.DefaultsFile)
	ours, _ := r.Repo.HashFile(filepath.Join(r.Config.Root, config.DefaultsFile)) // a missing file differs
	if err := errors.Join(thenErr, nowErr); err != nil || now == "" || now == then || now == ours {
		return err
	}
	return gitcore.Invalid("%s has changed on %s/%s, and work must not land under your older checks; pull first", config.DefaultsFile, r.remote.Name, r.followed)
}

func (r *Runner) claimOf(task string) (claim events.Claim) {
	if task != "" {
		_ = r.Ledger.View(func(state *events.State) error { // the command itself reports what is wrong
			entry, err := state.Entry(task)
			claim = entry.Claim
			return err
		})
	}
	return claim
}

func (r *Runner) follow(target string) error {
	r.link.refspecs = []string{r.remote.Refspec(target), r.remote.Refspec(worktree.Branch(r.project, "*"))}
	r.followed = target
	if r.lease != nil {
		r.Ledger.Follow(events.Authority{
			Context: context.WithoutCancel(r.link.ctx), // an interrupted run still has its say
			Remote:  *r.remote, Refspecs: append(r.link.refspecs, r.lease.refspec()), Offline: r.awaitServer,
			Replayed: r.noticeReplayed,
		})
	}
	return r.fetch()
}

func (r *Runner) noticeReplayed(report events.SyncReport) {
	for _, rename := range report.Renamed {
		r.notice("%s has another task %s, so yours is now %s", report.Remote, rename.From, rename.To)
	}
	if err := FollowRenames(r.Repo, r.project, report.Renamed); err != nil {
		r.notice("%v", err)
	}
	for _, conflict := range report.Conflicts {
		r.notice("your %s of %s is kept as a note, because %s", conflict.Change, conflict.Task, conflict.Why)
	}
}

// fetch refreshes the target and the tasks' branches, and the ledger if the remote has the say over it.
func (r *Runner) fetch() (err error) {
	if r.lease != nil {
		err = r.Ledger.Pull()
	} else {
		err = r.online(func(ctx context.Context) error { return r.remote.Fetch(ctx, r.link.refspecs...) })
	}
	r.link.mu.Lock()
	defer r.link.mu.Unlock()
	r.link.reached, r.link.fetchedAt = r.link.reached || err == nil, time.Now()
	return err
}

// online repeats an exchange until the server answers.
func (r *Runner) online(exchange func(context.Context) error) error {
	for {
		err := exchange(context.WithoutCancel(r.link.ctx))
		if _, lost := errors.AsType[*gitcore.UnreachableError](err); !lost {
			return err
		}
		if err := r.awaitServer(err); err != nil {
			return err
		}
	}
}

// awaitServer pauses after a failed exchange, or returns the error to give up with.
// A remote that has never answered is a mistake, not an outage.
func (r *Runner) awaitServer(cause error) error {
	l := &r.link
	l.mu.Lock()
	news := time.Since(l.failedAt) > time.Minute
	if l.failedAt = time.Now(); news {
		l.lostAt = l.failedAt
	}
	reached, outage := l.reached, time.Since(l.lostAt)
	l.mu.Unlock()
	if !reached || r.NoWait && outage > impatientOutage {
		return cause
	}
	if news {
		r.notice("claims and landings wait until the connection is back; nothing is lost: %s", firstLine(cause.Error()))
	}
	select {
	case <-l.ctx.Done():
		return cause
	case <-time.After(min(200*time.Millisecond+outage/4, 15*time.Second)):
		return nil
	}
}

func (l *link) since() (fetch, failure time.Duration) {
	l.mu.Lock()
	defer l.mu.Unlock()
	return time.Since(l.fetchedAt), time.Since(l.failedAt)
}

// moveTarget is the last step of a landing. Under a remote's authority the
// target goes into the push of the ledger, so that both move or neither does.
func (r *Runner) moveTarget(tx *events.Tx, target worktree.Target, landed []worktree.Landed, moveLocally func() error) error {
	if r.remote == nil {
		return moveLocally()
	}
	if r.Config.Land == config.LandPR {
		return gitcore.Refuse("GIT-002", "with `land: pr` only a human's merge moves %s; open a pull request for this by hand", target.Name)
	}
	bottom, bottomErr := r.Repo.ReadCommit(string(landed[0].Merge))
	tip, tipErr := target.Tip()
	if err := errors.Join(bottomErr, tipErr); err != nil {
		return err
	}
	if slices.Index(bottom.Parents, tip.ID) != 0 {
		return gitcore.ErrRefMoved
	}
	top := landed[len(landed)-1].Merge
	tx.Push(gitcore.Ref{Name: gitcore.BranchRef(target.Name), ID: top})
	return r.remote.PushLFS(r.ctx, top)
}

// keepCurrent fetches often while there is a slot to fill, and otherwise only to hear of a cancel.
// It reports whether it fetched.
func (s *schedule) keepCurrent(every time.Duration) bool {
	if s.lease == nil || s.ctx.Err() != nil || s.streak >= maxFaults {
		return false
	}
	if s.running >= s.Parallel {
		every *= 10
	}
	if age, _ := s.link.since(); age < every {
		return false
	}
	if err := cmp.Or(s.fetch(), s.lease.survey()); err != nil {
		s.faults, s.streak = append(s.faults, err), maxFaults
	}
	return true
}
