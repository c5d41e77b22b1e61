package shell

const (
	rulePRMerge      = "pr-merge"
	ruleForcePush    = "force-push"
	ruleHardReset    = "hard-reset"
	ruleMergeMain    = "merge-main"
	ruleRmRoot       = "rm-root"
	ruleDropDatabase = "drop-database"
	ruleGlobalConfig = "global-git-config"
	ruleTunnel       = "tunnel"
	rulePipeToShell  = "pipe-to-shell"
	ruleChmod777     = "chmod-777"
	ruleDeviceWrite  = "device-write"
	ruleRemoteShell  = "remote-shell"
	ruleRmOutside    = "rm-outside"
	ruleObligations  = "obligations-flag"
	ruleDiscardWork  = "discard-work"
	ruleSkipHooks    = "skip-hooks"
	ruleLedgerWrite  = "ledger-write"
	ruleGitReadOnly  = "git-read-only"
	ruleUnreadable   = "unreadable"
	ruleTooComplex   = "too-complex"
)

var rules = [...]struct{ id, reason, alternative string }{
	{rulePRMerge, "merging a pull request is a person's decision", "Leave the pull request open and ask the user to merge it."},
	{ruleForcePush, "a forced push can destroy commits on the remote", "Add a new commit and push plainly, or push to a new branch."},
	{ruleHardReset, "a hard reset destroys uncommitted work", "Use git reset --keep or --soft, or git revert."},
	{ruleMergeMain, "this merges the default branch into another branch", "Use git fetch, then git rebase onto the default branch."},
	{ruleRmRoot, "this deletes / or a system directory recursively", "Delete only paths inside the project or below the temp directory."},
	{ruleDropDatabase, "dropping a database or schema destroys its data", "Create a database with a new name, or ask the user to drop this one."},
	{ruleGlobalConfig, "global and system Git configuration affects every repository", "Use git -c name=value for one command, or git config --local."},
	{ruleTunnel, "a tunnel opens this machine to the internet", "Test against localhost."},
	{rulePipeToShell, "this runs a download as code before anyone has read it", "Use a package manager, or save the file and read it first."},
	{ruleChmod777, "mode 777 lets every user change the file", "Grant only what is needed, such as 755, 644 or u+x."},
	{ruleDeviceWrite, "writing to a device can destroy a disk", "Write to an ordinary file. To test a port, use nc -z."},
	{ruleRemoteShell, "this acts on another machine", "Give the user the command to run there."},
	{ruleRmOutside, "this recursively deletes the project, its .git or something outside it", "Delete only paths inside the project or below the temp directory."},
	{ruleObligations, "only the guard may change .obligations-pending", "Update the session records; the flag then clears by itself."},
	{ruleDiscardWork, "this discards work that Git may not be able to bring back", "Set the work aside with git stash push, or use git clean -n or git branch -d."},
	{ruleSkipHooks, "this skips the repository's Git hooks", "Fix what the hook reports and try again."},
	{ruleLedgerWrite, "refs/sdj/ holds the ledger, which only git sdj may write", "Use the git sdj commands."},
	{ruleGitReadOnly, "Git is read-only during a task (HOOK-002)", "Just edit the files; the runner commits them. Use mv, rm, and git show HEAD:path for an old version."},
	{ruleUnreadable, "the command cannot be read as shell", "Correct its syntax, or split it into simpler commands."},
	{ruleTooComplex, "the command is past the guard's limits", "Split it into smaller commands."},
}

func newFinding(id, part string) Finding {
	for _, r := range rules {
		if r.id == id {
			return Finding{Rule: id, Reason: r.reason, Alternative: r.alternative, Verdict: Deny, Part: part}
		}
	}
	panic("no rule " + id)
}

func (f frame) report(rule string) { f.add(newFinding(rule, f.part)) }

func (f frame) reportIf(broken bool, rule string) {
	if broken {
		f.report(rule)
	}
}

func (f frame) reportUnknownTarget() {
	if f.uncalled {
		return
	}
	finding := newFinding(ruleRmOutside, f.part)
	finding.Reason = "the target of this recursive delete cannot be known"
	finding.Alternative = "Spell out the path."
	if !f.ctx.UnderRunner {
		finding.Verdict = Ask
	}
	f.add(finding)
}
