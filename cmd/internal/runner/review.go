package runner

import (
	"context"
	"errors"
	"strings"

	"sdj/cmd/internal/agent"
	"sdj/cmd/internal/config"
	"sdj/cmd/internal/limit"
	"sdj/events"
	"sdj/gitcore"
	"sdj/worktree"
)

// read runs a member that may only look. If it edits, the edits are undone and
// its answer is void (EXE-002).
func (j *job) read(ctx context.Context, member config.Member, phase Phase, c change, plan string) (answer agent.Result, err error) {
	left, err := j.preserve(c, func() (err error) {
		answer, err = j.ask(ctx, member, phase, j.tree.Dir, plan)
		return err
	})
	if err != nil {
		return answer, err
	}
	touched, err := j.protectedIn(c)
	if len(touched) > 0 {
		return answer, protectedSetback(touched)
	}
	if len(left.Undone) > 0 {
		j.latest().Verdict = ""
		return answer, stop(events.BlockReviewRejected, "EXE-002: the %s by %s is void, because it edited %s; the edits were discarded",
			phase, member.Nickname, worktree.List(left.Undone))
	}
	return answer, err
}

// verdict has a member review the worktree, and returns nil only for a pass.
func (j *job) verdict(ctx context.Context, reviewer config.Member, c change, diff string) error {
	answer, err := j.read(ctx, reviewer, PhaseReview, c, j.readingPlan("Review of task", diff, finishReview))
	switch {
	case err != nil:
		return err
	case answer.Verdict == agent.Pass && answer.Status != agent.Blocked:
		j.latest().Outcome = events.OutcomeReviewed
		return nil
	case answer.Verdict == agent.Fail:
		return stop(events.BlockReviewRejected, "the review by %s failed: %s", reviewer.Nickname, j.latest().Summary).forRepair()
	}
	return stop(events.BlockReviewRejected, "EXE-002: the review by %s gave no verdict, which is not a pass", reviewer.Nickname)
}

// review gets a second member's verdict on a change, if the task asks for one.
func (j *job) review(ctx context.Context, c change) error {
	if !j.task.Review || j.memo.Reviewed == c.Tree {
		return nil
	}
	reviewers, err := j.reviewers(j.task, j.memo.Editors...)
	if err != nil {
		return stop(events.BlockReviewRejected, "%v", err)
	}
	diff, err := j.patch(j.tree.Base.Tree, c.Tree)
	if err != nil {
		return err
	}
	if err := j.persist(ctx, reviewers[0], reviewers, func(m config.Member) error { return j.verdict(ctx, m, c, diff) }); err != nil {
		return err
	}
	j.memo.Reviewed = c.Tree
	return nil
}

func (r *Runner) patch(from, to gitcore.OID) (string, error) {
	var diff strings.Builder
	err := r.Repo.Patch(&diff, from, to)
	return diff.String(), err
}

// reviewTarget does a review task: it needs no branch, and its result is all that is kept.
func (j *job) reviewTarget(ctx context.Context) (err error) {
	tip, err := j.target.Tip()
	if err != nil {
		return err
	}
	if j.tree, err = j.worktrees.Borrow(j.task.ID, tip); err != nil {
		return err
	}
	defer func() {
		err, j.tree = errors.Join(err, j.tree.GiveBack()), nil
	}()
	if err := j.prepare(ctx); err != nil {
		return err
	}
	c, err := j.capture()
	if err != nil {
		return err
	}
	err = j.persist(ctx, j.member, j.members, func(m config.Member) error {
		j.member, j.attempt = m, j.attempt+1
		return j.verdict(ctx, m, c, j.landedDiffs())
	})
	if err != nil {
		return err
	}
	return j.completeWithoutWork("the review passed")
}

// landedDiffs is what the task's needs brought to the target.
func (j *job) landedDiffs() string {
	var all strings.Builder
	for _, need := range j.history.prerequisites {
		if from, to, err := LandedChange(j.Repo, need.MergeCommit); err == nil {
			diff, _ := j.patch(from, to) // the reviewer can still read the files
			all.WriteString(diff)
		}
	}
	return all.String()
}

// LandedChange returns the target's trees just before and just after a landing.
func LandedChange(repo *gitcore.Repo, merge string) (from, to gitcore.OID, err error) {
	commit, err := repo.ReadCommit(merge)
	if err != nil {
		return "", "", err
	}
	if commit.ID == "" {
		return "", "", gitcore.Invalid("commit %s is not in this repository; fetch the target first", merge)
	}
	before, err := repo.FirstParent(commit)
	return before.Tree, commit.Tree, err
}

// report has the configured reporter write the summary. If it cannot, the
// evidence stands as it is; only a breach of a guard stops the task.
func (j *job) report(ctx context.Context, c change) error {
	reporter, configured := j.Config.Members.Find(j.Config.Reporter)
	if !configured || reporter.Disabled || j.entrance.withoutAgent() || j.memo.Reported == c.Tree {
		return nil
	}
	diff, err := j.patch(j.tree.Base.Tree, c.Tree)
	if err != nil {
		return err
	}
	if _, resting := j.rests.Current(reporter); resting || j.budget.exhausted() {
		return nil
	}
	began := limit.Now()
	_, err = j.read(ctx, reporter, PhaseReport, c, j.readingPlan("Report on task", diff, finishReport))
	switch failure := asSetback(err); {
	case err == nil:
		j.latest().Outcome = events.OutcomeReported
	case failure == nil || failure.reason == events.BlockGitState || failure.reason == events.BlockProtectedPath:
		return err
	default:
		if result := j.latest(); result.Phase == string(PhaseReport) {
			result.Outcome, result.Detail = events.Outcome(failure.reason), failure.detail
		}
		if failure.limit != nil {
			if _, _, err := j.rests.Note(reporter, *failure.limit, began, j.Config.LimitPolicy(reporter.Provider, false)); err != nil {
				return err
			}
		}
		j.say(PhaseNotice, "going on without a report: %s", firstLine(failure.detail))
	}
	j.memo.Reported = c.Tree
	return nil
}
