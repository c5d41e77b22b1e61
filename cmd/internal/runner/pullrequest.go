package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sdj/cmd/internal/config"
	"sdj/cmd/internal/forge"
	"sdj/events"
	"sdj/gitcore"
	"sdj/worktree"
)

// proposal is a pull request and the commit that we last pushed to it. It is
// kept in the block's detail, where every clone can read it.
type proposal struct {
	url  string
	head gitcore.OID
}

const proposalLine = "pushed commit: "

func (p proposal) block(reason events.BlockReason) *events.Block {
	standing := "waits for a human to merge it"
	if reason == events.BlockReviewRejected {
		standing = "was closed without a merge"
	}
	return &events.Block{Reason: reason, Detail: fmt.Sprintf("%s %s\n%s%s", p.url, standing, proposalLine, p.head)}
}

func proposalIn(block *events.Block) (p proposal, found bool) {
	if block == nil || block.Reason != events.BlockAwaitingApproval && block.Reason != events.BlockReviewRejected {
		return p, false
	}
	url, _, _ := strings.Cut(block.Detail, " ")
	_, head, _ := strings.Cut(block.Detail, proposalLine)
	p = proposal{url, gitcore.OID(head)}
	return p, forge.IsURL(url) && p.head.Valid() && p.block(block.Reason).Detail == block.Detail
}

// OpenPullRequest is the address of the pull request that a task's runs last saw open, or "".
func OpenPullRequest(past []events.Event) (url string) {
	for _, e := range past {
		switch p, found := proposalIn(e.Block); {
		case found && e.Block.Reason == events.BlockAwaitingApproval:
			url = p.url
		case found && p.url == url, e.Type == events.EventComplete:
			url = ""
		}
	}
	return url
}

// checkForge keeps a run that could open no pull request from claiming anything.
func (r *Runner) checkForge(ctx context.Context) error {
	if r.Config.Land != config.LandPR {
		return nil
	}
	host, err := forge.New(r.Repo, r.remote.Name)
	if err != nil {
		return err
	}
	return host.Check(ctx)
}

// refuseUnderPR stops a command that would move the target past its reviewers.
func (r *Runner) refuseUnderPR(wayOn string, args ...any) error {
	if r.Config.Land != config.LandPR {
		return nil
	}
	return gitcore.Refuse("GIT-002", "under `land: pr` only a merged pull request moves the target; "+wayOn, args...)
}

// propose offers the committed work as a pull request, and leaves the task waiting for its merge.
func (j *job) propose(ctx context.Context, c change) error {
	tip, err := j.target.Tip()
	if err != nil {
		return err
	}
	if c.nothingNew { // merged while nobody was following it
		merge, err := j.findMerge(j.task.ID, j.tree.Head.ID, tip)
		if err != nil {
			return err
		}
		if merge == "" {
			return stop(events.BlockNoChanges, "the task's branch has nothing left to propose; close its pull request, if any, and cancel the task")
		}
		return j.complete(merge, "found on "+j.target.Name)
	}
	if onTarget, err := j.Repo.IsAncestor(j.tree.Base.ID, tip.ID); err != nil || !onTarget {
		return cmp.Or(err, worktree.ErrStranded)
	}
	if err := errors.Join(j.admitHistory(tip), j.compareShared(), j.Ledger.View(j.mayLand)); err != nil {
		return err
	}
	host, err := forge.New(j.Repo, j.remote.Name)
	if err != nil {
		return err
	}
	var p proposal
	if p.head, err = j.pushBranch(j.tree.Head.ID); err != nil {
		return err
	}
	if p.url, err = host.Propose(ctx, j.request()); err != nil {
		return err
	}
	if err := j.recordLink(p.url); err != nil {
		return err
	}
	return stop(events.BlockAwaitingApproval, "%s", p.block(events.BlockAwaitingApproval).Detail)
}

// admitHistory is SEC-002 for every commit that a push would send: a server may
// run a workflow from any of them, even if a later one takes it back.
func (j *job) admitHistory(tip gitcore.Commit) error {
	commits, err := j.Repo.Commits(tip.ID, j.tree.Head.ID)
	if err != nil {
		return err
	}
	for _, commit := range commits {
		touched, err := j.protectedNewIn(commit, tip)
		if err != nil {
			return err
		}
		if len(touched) == 0 {
			continue
		}
		if there, err := j.alreadyPushed(commit.ID); err != nil {
			return err
		} else if !there {
			return stop(events.BlockProtectedPath, "SEC-002: commit %s changes %s, so nothing was pushed; take it out of the history of %s, or push that branch yourself, then run `git sdj land %s`",
				commit.ID.Short(), worktree.List(touched), j.tree.Branch, j.task.ID)
		}
	}
	return nil
}

// protectedNewIn lists the protected files in which a commit differs from each of its parents and from the target.
func (r *Runner) protectedNewIn(commit, tip gitcore.Commit) (touched []string, err error) {
	for i, id := range append(slices.Clip(commit.Parents), tip.ID) {
		other, readErr := r.Repo.ReadCommit(string(id))
		changes, diffErr := r.Repo.DiffTrees(other.Tree, commit.Tree)
		differing := r.protected.Among(gitcore.Paths(changes))
		if i > 0 {
			differing = slices.DeleteFunc(differing, func(path string) bool { return !slices.Contains(touched, path) })
		}
		if touched, err = differing, errors.Join(readErr, diffErr); err != nil || len(touched) == 0 {
			break
		}
	}
	return touched, err
}

func (j *job) alreadyPushed(commit gitcore.OID) (bool, error) {
	pushed, err := j.worktrees.SharedTip(j.task.ID)
	if err != nil || pushed == "" {
		return false, err
	}
	return j.Repo.IsAncestor(commit, pushed)
}

// maxTitle stays below GitHub's limit of 256 characters.
const maxTitle = 250

func (j *job) request() forge.Request {
	var commands []string
	for _, command := range j.Config.Verify {
		commands = append(commands, command.String())
	}
	var body strings.Builder
	for _, part := range []struct{ heading, text string }{
		{"Task", j.task.Body}, {"The agent's summary", j.memo.Summary}, {"Hand-off", j.memo.Handoff}, {"Checks passed", strings.Join(commands, "\n")},
	} {
		if text := abridge(j.masker.Mask(part.text)); text != "" {
			fmt.Fprintf(&body, "### %s\n\n%s\n\n", part.heading, codeBlock(text))
		}
	}
	body.WriteString(worktree.TrailerLine(j.project, j.task.ID) + "\n")
	title := strings.Join(strings.Fields(j.masker.Mask(j.task.Title)), " ")
	return forge.Request{Branch: j.tree.Branch, Target: j.target.Name, Title: fmt.Sprintf("%.*s", maxTitle, title), Body: body.String()}
}

// codeBlock keeps text from mentioning people, closing issues or loading images.
func codeBlock(text string) string {
	return "    " + strings.NewReplacer("\r\n", "\n    ", "\r", "\n    ", "\n", "\n    ").Replace(text)
}

// recordLink records a pull request's address once.
func (j *job) recordLink(url string) error {
	var known bool
	err := j.Ledger.View(func(state *events.State) error {
		past, err := state.Events(j.task.ID)
		known = slices.ContainsFunc(past, func(e events.Event) bool { return e.Type == events.EventLink && e.URL == url })
		return err
	})
	if err != nil || known {
		return err
	}
	return j.record(events.Event{Type: events.EventLink, URL: url, Msg: "pull request"})
}
