package runner

import (
	"errors"
	"fmt"
	"slices"
	"time"

	"sdj/cmd/internal/config"
	"sdj/cmd/internal/forge"
	"sdj/events"
	"sdj/gitcore"
	"sdj/worktree"
)

const followEvery = 30 * time.Second

// following is a run's last look at the pull requests.
type following struct {
	at     time.Time
	seen   map[proposal]bool
	worked bool // jobs have run since
}

// proposed is a task that is blocked on a pull request.
type proposed struct {
	events.Entry
	proposal
	pull forge.PullRequest // zero if gh could not tell
}

// followPullRequests records what humans have done with the pull requests.
// Whatever it cannot find out now is left for the next look.
func (s *schedule) followPullRequests() {
	if s.Config.Land != config.LandPR || s.ctx.Err() != nil {
		return
	}
	last := &s.following
	last.worked = last.worked || s.running > 0
	overdue := time.Since(last.at) >= followEvery
	if !overdue && s.running > 0 {
		return
	}
	tasks, err := s.proposedTasks()
	if !overdue && !last.worked && !slices.ContainsFunc(tasks, func(task proposed) bool { return !last.seen[task.proposal] }) {
		return
	}
	if len(tasks) > 0 {
		err = s.followAll(tasks)
	}
	if err = errors.Join(err, s.tidyMerged()); err != nil && s.ctx.Err() == nil {
		s.notice("following the pull requests: %v", err)
	}
	*last = following{at: time.Now(), seen: map[proposal]bool{}}
	for _, task := range tasks {
		last.seen[task.proposal] = true
	}
}

func (s *schedule) proposedTasks() (tasks []proposed, err error) {
	err = s.Ledger.View(func(state *events.State) error {
		for _, entry := range s.scope.entries(state, events.Blocked) {
			if p, found := proposalIn(entry.Block); found {
				tasks = append(tasks, proposed{Entry: entry, proposal: p})
			}
		}
		return nil
	})
	return tasks, err
}

// followAll fetches after it has asked gh, so that a merge which gh reports has arrived.
func (s *schedule) followAll(tasks []proposed) error {
	err := s.askForge(tasks)
	if fetchErr := s.fetch(); fetchErr != nil {
		return errors.Join(err, fetchErr)
	}
	for _, task := range tasks {
		err = errors.Join(err, s.followOne(task))
	}
	return err
}

// askForge needs one call for all the pull requests that are still open.
func (s *schedule) askForge(tasks []proposed) error {
	host, err := forge.New(s.Repo, s.remote.Name)
	if err != nil {
		return err
	}
	open, err := host.ListOpen(s.ctx)
	if err != nil {
		return err
	}
	for i, task := range tasks {
		if n := slices.IndexFunc(open, func(pull forge.PullRequest) bool { return pull.URL == task.url }); n >= 0 {
			tasks[i].pull = open[n]
			continue
		}
		pull, viewErr := host.View(s.ctx, task.url, worktree.Branch(s.project, task.ID))
		tasks[i].pull, err = pull, errors.Join(err, viewErr)
	}
	return err
}

// fetchedTip also serves a task that was claimed for another target than this run's.
func (s *schedule) fetchedTip(target string) (gitcore.Commit, error) {
	if target != s.followed {
		if err := s.remote.Fetch(s.ctx, s.remote.Refspec(target)); err != nil {
			return gitcore.Commit{}, err
		}
	}
	return s.worktrees.Target(target).Tip()
}

func (s *schedule) followOne(task proposed) error {
	tip, err := s.fetchedTip(task.Claim.Target)
	if err != nil {
		return err
	}
	merge := task.pull.MergeCommit.ID
	there, err := s.Repo.Contains(tip.ID, merge)
	if err == nil && (!there || task.pull.State != forge.Merged) {
		merge, err = s.findMerge(task.ID, task.head, tip)
	}
	switch {
	case err != nil:
		return err
	case merge != "":
		return s.moveOn(task, events.Event{Type: events.EventComplete, MergeCommit: string(merge), Msg: fmt.Sprintf("%s was merged into %s as %s", task.url, task.Claim.Target, merge.Short())})
	case task.pull.State == forge.Merged:
		return fmt.Errorf("gh calls %s merged, but %s does not hold the merge, so %s still waits; in a shallow clone, use `git fetch --unshallow`", task.url, task.Claim.Target, task.ID)
	case task.pull.State == forge.Closed:
		return s.reblock(task, events.BlockReviewRejected)
	case task.pull.State == forge.Open:
		return s.reblock(task, events.BlockAwaitingApproval)
	}
	return nil
}

func (s *schedule) reblock(task proposed, reason events.BlockReason) error {
	if task.Block.Reason == reason {
		return nil
	}
	block := task.block(reason)
	return s.moveOn(task, events.Event{Type: events.EventBlock, Block: block, Msg: firstLine(block.Detail)})
}

// moveOn lifts a task's block and records what follows in one write, unless somebody else was first.
func (s *schedule) moveOn(task proposed, next events.Event) error {
	var moved bool
	next.Task, next.By = task.ID, task.Owner
	err := s.Ledger.Update(s.By, func(tx *events.Tx) error {
		now, err := tx.Entry(task.ID)
		if moved = err == nil && now.Block != nil && now.Block.Detail == task.Block.Detail; !moved {
			return err
		}
		if _, err := tx.Append(events.Event{Type: events.EventUnblock, Task: task.ID, By: task.Owner, Run: s.id}); err != nil {
			return err
		}
		_, err = tx.Append(next)
		return err
	})
	switch {
	case err != nil || !moved:
	case next.Block == nil:
		s.summary.Done = append(s.summary.Done, task.ID)
		s.tell(Progress{Task: task.ID, Phase: PhaseDone, Text: next.Msg})
	default:
		s.tell(Progress{Task: task.ID, Phase: PhaseBlocked, Text: string(next.Block.Reason) + ": " + next.Msg})
		(&job{Runner: s.Runner, task: events.Task{ID: task.ID, Title: task.Title}}).notifyBlocked(*next.Block)
	}
	return err
}
