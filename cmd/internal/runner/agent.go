package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"sdj/cmd/internal/agent"
	"sdj/cmd/internal/config"
	"sdj/cmd/internal/transcript"
	"sdj/events"
	"sdj/protect/confine"
	"sdj/worktree"
)

// edit runs the agent, unless its work is done already.
func (j *job) edit(ctx context.Context) error {
	if j.memo.Edited {
		return nil
	}
	return j.persist(ctx, j.member, j.members, func(member config.Member) error {
		j.member = member
		return j.editOnce(ctx)
	})
}

func (j *job) editOnce(ctx context.Context) error {
	j.attempt, j.memo.StandsFor = j.attempt+1, ""
	j.memo.Editors = append(slices.DeleteFunc(j.memo.Editors, func(name string) bool { return name == j.member.Nickname }), j.member.Nickname)
	var answer agent.Result
	work := func(dir string) (err error) {
		answer, err = j.ask(ctx, j.member, PhaseEdit, dir, j.editPlan())
		return err
	}
	var err error
	if j.InPlace {
		err = j.editInPlace(work)
	} else {
		err = work(j.tree.Dir)
	}
	if err != nil {
		return err
	}
	if answer.Status == agent.Blocked {
		return stop(events.BlockAgentBlocked, "%s", cmp.Or(j.latest().Summary, "the agent gave up without saying why"))
	}
	j.memo.Edited, j.memo.Unchanged = true, answer.Status == agent.Unchanged && strings.TrimSpace(answer.Summary) != ""
	j.memo.Summary, j.memo.Handoff = j.latest().Summary, cmp.Or(answer.Handoff, j.memo.Handoff)
	return j.remember()
}

// ask starts a member with a plan, and returns its answer. The run is added to
// the pending evidence first, so that even a crash leaves a trace of it.
func (j *job) ask(ctx context.Context, member config.Member, phase Phase, dir, plan string) (agent.Result, error) {
	job := agent.Job{Member: member, Phase: agent.Phase(phase), Project: j.project, Task: j.task.ID, Worktree: dir, Attempt: j.attempt, Paths: j.task.Paths}
	launch, err := agent.NewLaunch(j.Config, job)
	if err != nil {
		return agent.Result{}, err
	}
	seat, err := j.awaitSeat(ctx, member.Provider)
	if err != nil {
		return agent.Result{}, err
	}
	defer seat.Close()
	if job.BudgetUSD, err = j.awaitShare(ctx, member); err != nil {
		return agent.Result{}, err
	}
	result := j.newResult(phase, member, plan)
	defer func() { j.budget.settle(job.BudgetUSD, *result); j.tellCost(*result) }()
	result.Transcript = transcript.Name(j.project, j.task.ID)
	if e := launch.Exception; e != nil {
		result.Exception = fmt.Sprintf("%s, approved by %s until %s: %s", e.Rule, e.ApprovedBy, e.Expires.Format(time.DateOnly), e.Reason)
	}
	j.memo.Watched = j.tree.Head.ID
	if err := j.remember(); err != nil {
		return agent.Result{}, err
	}

	j.tell(Progress{Task: j.task.ID, Phase: phase, Member: member.Nickname, Attempt: j.attempt, Text: fmt.Sprintf("%s, attempt %d", member.Nickname, j.attempt)})
	outcome, err := j.caller().runAgent(ctx, job, plan)
	answer, malformed := agent.ParseResult(outcome.Message)
	describe(result, outcome, answer)

	if tampered := j.checkHead(); tampered != nil {
		return answer, tampered
	}
	j.memo.Watched, j.memo.CutShort = "", ""
	if err = j.judge(member, outcome, err, malformed); err != nil {
		result.Verdict = "" // what a run said before it failed is no verdict
	}
	return answer, err
}

func describe(result *events.Result, outcome agent.Outcome, answer agent.Result) {
	result.Finished = timestamp()
	result.Summary = abridge(cmp.Or(answer.Summary, answer.Text))
	result.Handoff, result.Verdict = abridge(answer.Handoff), string(answer.Verdict)
	result.Usage.CostUSD = outcome.CostUSD
	if u := outcome.Usage; u != nil {
		result.Usage.InputTokens, result.Usage.OutputTokens, result.Usage.CachedTokens = u.Input+u.CacheWrite, u.Output, u.CacheRead
	}
	if len(outcome.Denied) > 0 {
		result.Detail = "the CLI refused these tool calls: " + worktree.List(outcome.Denied)
	}
}

// judge says what a finished agent run means for the task.
func (j *job) judge(member config.Member, outcome agent.Outcome, runErr, malformed error) error {
	_, cannotStart := errors.AsType[*confine.StartError](runErr)
	switch {
	case outcome.Limit != nil && (runErr == nil || errors.Is(runErr, errDeadline)):
		return &setback{reason: events.BlockReason(outcome.Limit.Class), detail: outcome.Limit.Signal, limit: outcome.Limit}
	case outcome.OverBudget && runErr == nil && j.budget.capUSD > 0 && outcome.CostUSD != nil && *outcome.CostUSD > 0:
		return j.overBudget()
	case errors.Is(runErr, errDeadline):
		return stop(events.BlockTimeout, "%s did not finish within %s; raise `timeout` in %s, or split the task",
			member.Nickname, j.Config.Timeout, config.DefaultsFile)
	case cannotStart:
		return stop(events.BlockAgentFailed, "%s could not start: %v", member.Nickname, runErr)
	case runErr != nil:
		return runErr
	case outcome.Failed:
		return stop(events.BlockAgentFailed, "%s failed: %s", member.Nickname, abridge(outcome.Error))
	case malformed != nil:
		return stop(events.BlockAgentFailed, "%s: %v", member.Nickname, malformed)
	}
	return nil
}

// checkHead is the worktree's part of the GIT-004 comparison.
func (j *job) checkHead() error {
	difference, err := j.tree.Tampered()
	if difference != "" {
		return stop(events.BlockGitState, "GIT-004: %s", difference)
	}
	return err
}
