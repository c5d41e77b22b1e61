package runner

import (
	"crypto/sha256"
	"fmt"
	"strings"

	"sdj/cmd/internal/agent"
	"sdj/worktree"
)

// plan is the Markdown that an agent gets on standard input. It starts with a
// heading, because some CLIs take a leading slash for a command.
type plan struct{ strings.Builder }

func (p *plan) section(title, format string, args ...any) {
	fmt.Fprintf(p, "\n## %s\n\n%s\n", title, strings.TrimSpace(fmt.Sprintf(format, args...)))
}

// fenced quotes text in a code fence that the text cannot close.
func fenced(text string) string {
	fence := "```"
	for strings.Contains(text, fence) {
		fence += fence
	}
	return fence + "\n" + strings.TrimRight(text, "\n") + "\n" + fence
}

func (j *job) newPlan(verb string) *plan {
	p := &plan{}
	fmt.Fprintf(p, "# %s %s: %s\n", verb, j.task.ID, j.task.Title)
	if j.task.Body != "" {
		fmt.Fprintf(p, "\n%s\n", strings.TrimSpace(j.task.Body))
	}
	var notes strings.Builder
	for _, e := range j.history.notes {
		fmt.Fprintf(&notes, "- %s (%s): %s\n", e.By, e.Type, e.Msg)
	}
	if notes.Len() > 0 {
		p.section("Notes on this task", "%s", notes.String())
	}
	j.planPrerequisites(p)
	return p
}

// brief is a digest of all that people have told the agent.
func (j *job) brief() string {
	return fmt.Sprintf("%x", sha256.Sum256([]byte(j.newPlan("Task").String())))
}

func (j *job) planPrerequisites(p *plan) {
	var text strings.Builder
	for _, need := range j.history.prerequisites {
		fmt.Fprintf(&text, "### %s: %s (%s)\n\n", need.ID, need.Title, need.State)
		if need.summary != "" {
			fmt.Fprintf(&text, "%s\n\n", fenced(need.summary))
		}
		if need.handoff != "" {
			fmt.Fprintf(&text, "Hand-off:\n\n%s\n\n", fenced(need.handoff))
		}
	}
	if j.history.moreNeeds > 0 {
		fmt.Fprintf(&text, "And %d more.\n", j.history.moreNeeds)
	}
	if text.Len() > 0 {
		p.section("What the prerequisites reported", "%s", text.String())
	}
}

func (j *job) editPlan() string {
	p := j.newPlan("Task")
	j.planEarlierWork(p)
	scope := "You may change any file that is not protected."
	if len(j.task.Paths) > 0 {
		scope = "Change only files that match `" + strings.Join(j.task.Paths, "`, `") + "`. A change anywhere else blocks the task."
	}
	p.section("Paths", "%s\n\n%s", scope, j.protectedAdvice())
	if len(j.Config.Verify) > 0 {
		var checks strings.Builder
		for _, command := range j.Config.Verify {
			fmt.Fprintf(&checks, "- `%s`\n", command)
		}
		p.section("Checks", "Your work lands only if these pass. Run them before you finish.\n\n%s", checks.String())
	}
	p.section("Git", gitContract)
	p.section("When you finish", finishEdit, agent.ResultMarker)
	return j.masker.Mask(p.String())
}

func (j *job) planEarlierWork(p *plan) {
	if j.memo.CutShort != "" {
		p.section("Taking over", "The run before this one was cut short, through no fault in its work. Whatever it changed is still "+
			"in the working directory: look at `git status` and carry on.\n\n%s", fenced(j.memo.CutShort))
	}
	switch {
	case j.memo.Feedback != "":
		p.section("The last attempt", "Its changes are still in the working directory. Carry on from them, and put this right:\n\n%s", fenced(j.memo.Feedback))
	case j.memo.CutShort != "":
	case j.blocked != nil:
		p.section("The last attempt", "The task was blocked (%s):\n\n%s", j.blocked.Reason, fenced(j.blocked.Detail))
	case !j.tree.Fresh:
		p.section("The last attempt", "It was interrupted. Whatever it changed is still in the working directory: look at `git status` and carry on.")
	}
	if conflicts := j.tree.Conflicts(); len(conflicts) > 0 {
		p.section("Merge conflicts", "%s has been merged into the working directory, with conflicts in: %s.\n"+
			"Resolve them by editing the files. Keep the intent of both sides, and leave no conflict markers.", j.target.Name, worktree.List(conflicts))
	}
	if unmarked := j.tree.Unmarked(); unmarked != nil {
		p.section("Conflicts without markers", "Git has merely kept one side of: %s. They are binary, links, or deleted on one side. "+
			"Compare each with `git show %s:PATH`, and put it right. One that you leave as it is goes to a human.", worktree.List(unmarked), j.tree.Base.ID.Short())
	}
}

func (j *job) protectedAdvice() string {
	advice := "Protected, because they decide what runs outside your sandbox: .specdojo/, package.json, CI and Git hook " +
		"configuration, agent settings, and the scripts or Makefile behind the checks"
	if extra := j.Config.ProtectGlobs(); len(extra) > 0 {
		advice += ", `" + strings.Join(extra, "`, `") + "`"
	}
	return advice + ". Leave them alone. If one has to change, say how in your hand-off, and a human will decide."
}

const gitContract = `Git is read-only for you. Do not commit, stage, stash, switch branches, push, or change Git's config or hooks:
the runner commits and merges your working files, and blocks the task if HEAD or a setting has changed.
Use ` + "`mv` and `rm` instead of `git mv` and `git rm`, and `git show HEAD:path` to get a file's original content." + `
Stay inside the working directory, leave no scratch files there, and never write a credential to a file.`

const finishEdit = `Nobody is there to answer questions. End your last message with one line:

    %s {"status": "done", "summary": "what you did", "handoff": "what the tasks after this one need to know"}

If nothing had to change, use the status "unchanged" and say why in the summary. If you cannot go on, use "blocked" and say what you need.`

const finishReview = `Read whatever you need, but change nothing: a review that edits a file is void.
Judge whether the work does what the task asks, correctly and safely. End your last message with one line:

    %s {"status": "done", "verdict": "pass", "summary": "your findings"}

If something has to be fixed, use the verdict "fail", and say in the summary exactly what and where.`

const finishReport = `The change has passed its checks. Change nothing. Sum it up for the person who reads the report
in the morning, and end your last message with one line:

    %s {"status": "done", "summary": "what changed and why", "handoff": "what the tasks after this one need to know"}`

// readingPlan is the plan of a member that only reads a diff.
func (j *job) readingPlan(verb, diff, finish string) string {
	p := j.newPlan(verb)
	if j.memo.Summary != "" {
		p.section("What its author said", "%s", fenced(j.memo.Summary))
	}
	const maxDiff = 200 << 10
	if len(diff) > maxDiff {
		diff = strings.ToValidUTF8(diff[:maxDiff], "") + "\n[… the diff is cut here; read the rest in the files …]"
	}
	if diff != "" {
		p.section("The change", "%s", fenced(diff))
	}
	p.section("Your part", finish, agent.ResultMarker)
	return j.masker.Mask(p.String())
}
