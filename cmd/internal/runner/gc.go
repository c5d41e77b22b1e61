package runner

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"sdj/events"
	"sdj/gitcore"
	"sdj/worktree"
)

// Collect removes what is merged or can be made again, in every project, and
// packs the ledgers. target stands in for that of a task without a claim.
func Collect(repo *gitcore.Repo, target string, dryRun bool) (*worktree.Collector, error) {
	g := worktree.NewCollector(dryRun)
	refs, err := repo.Refs("refs/sdj")
	if err != nil {
		return nil, err
	}
	for _, ref := range refs {
		project, _, _ := strings.Cut(strings.TrimPrefix(ref.Name, "refs/sdj/"), "/")
		if ref.Name != events.Ref(project) {
			continue
		}
		ledger, openErr := events.Open(repo, project, events.Options{KeepCache: dryRun})
		if openErr == nil {
			openErr = newSweeper(repo, ledger, g, target).sweep(func(events.Entry) bool { return true })
		}
		err = errors.Join(err, openErr)
	}
	err = errors.Join(err, g.Shared(worktree.NewManager(repo, worktree.Options{})))
	if !dryRun {
		err = errors.Join(err, repo.PackRefs(refs))
	}
	return g, err
}

// tidyFinished removes what a crash left of done tasks. Whatever stays is gc's to explain.
func (r *Runner) tidyFinished() {
	s := newSweeper(r.Repo, r.Ledger, worktree.NewCollector(false), r.defaultTarget)
	if err := s.sweep(func(entry events.Entry) bool { return entry.State == events.Done }); err != nil {
		r.notice("the worktrees of finished tasks were not tidied: %v", err)
	}
}

// sweeper takes one project's tasks to a Collector.
type sweeper struct {
	repo      *gitcore.Repo
	ledger    *events.Ledger
	worktrees *worktree.Manager
	collector *worktree.Collector
	target    string
}

func newSweeper(repo *gitcore.Repo, ledger *events.Ledger, g *worktree.Collector, target string) sweeper {
	return sweeper{repo, ledger, worktree.NewManager(repo, worktree.Options{Project: ledger.Project()}), g, target}
}

func (s sweeper) sweep(wanted func(events.Entry) bool) error {
	ids, err := s.worktrees.Remains()
	for _, id := range ids {
		// Asking first spares the lock of a task that a runner may be about to take.
		entry, readErr := s.entry(id)
		if readErr == nil && wanted(entry) {
			readErr = s.collect(id)
		}
		err = errors.Join(err, readErr)
	}
	return err
}

// entry is zero for a name that is no task's.
func (s sweeper) entry(id string) (entry events.Entry, err error) {
	err = s.ledger.View(func(state *events.State) error {
		if found, err := state.Entry(id); err == nil && found.ID == id {
			entry = found
		}
		return nil
	})
	return entry, err
}

func (s sweeper) collect(id string) error {
	project := s.ledger.Project()
	lock, err := LockTask(s.repo, project, id)
	if err == nil {
		defer lock.Close()
	} else if !errors.Is(err, gitcore.ErrBusy) {
		return err
	}
	if err != nil || Busy(s.repo, project, id) {
		s.collector.Busy(s.worktrees, id)
		return nil
	}
	entry, err := s.entry(id)
	if err != nil {
		return err
	}
	standing := worktree.Standing{ID: id, Target: cmp.Or(entry.Claim.Target, s.target), Base: gitcore.OID(entry.Claim.Base)}
	switch {
	case entry.ID == "":
		standing.Hold = "the ledger has no such task"
	case entry.State == events.Doing || entry.State == events.Blocked:
		standing.Hold = fmt.Sprintf("the task is %s", entry.State)
		standing.Settle = fmt.Sprintf("git sdj release --project %s %s", project, id)
	}
	s.collector.Task(WorktreesOf(s.repo, project, entry.Claim), standing)
	return nil
}
