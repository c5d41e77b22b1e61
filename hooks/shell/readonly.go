package shell

import "sdj/hooks/shell/argv"

const gitWrites argv.Set = "add stage am checkout switch restore reset clean commit merge pull fetch push rebase cherry-pick revert mv rm " +
	"gc prune repack pack-refs update-ref update-index read-tree checkout-index filter-branch filter-repo fast-import replace maintenance init history send-pack"

// gitIsReadOnly holds under the runner (HOOK-002), except in scratch repositories.
func (f frame) gitIsReadOnly(dir string) bool {
	return f.ctx.UnderRunner && !f.container && (!f.isTemporary(dir) || within(dir, f.ctx.Project))
}

func (g gitCall) checkReadOnly() {
	dir := g.dir
	if g.sub == "init" {
		dir = g.abs(g.Operand(0))
	}
	if !g.gitIsReadOnly(dir) || !g.writes() {
		return
	}
	finding := newFinding(ruleGitReadOnly, g.part)
	switch g.sub {
	case "stash":
		finding.Alternative = "Copy files to the temp directory, and read an old version with git show HEAD:path."
	case "config":
		finding.Alternative = "Use git -c name=value for one command."
	}
	g.add(finding)
}

func (g gitCall) writes() bool {
	verb := g.Operand(0)
	switch g.sub {
	case "config":
		return g.writesConfig() && !g.Has("-f --file") // a named file is judged as any other
	case "stash":
		return !argv.Set("list show").Has(verb)
	case "branch", "tag":
		return g.Has("-d -D -m -M -c -C -u --delete --delete-merged --move --set-upstream-to --unset-upstream") ||
			verb != "" && !g.Has("-l -n -v --list --contains --no-contains --merged --no-merged --points-at --verify")
	case "remote", "worktree", "submodule", "notes", "bisect", "sparse-checkout":
		return verb != "" && !argv.Set("list show get-url status summary foreach log").Has(verb)
	case "refs":
		return argv.Set("create update delete rename migrate optimize").Has(verb)
	case "lfs":
		return argv.Set("install uninstall update migrate").Has(verb)
	case "reflog":
		return argv.Set("expire delete drop").Has(verb)
	case "symbolic-ref":
		return len(g.Operands) > 1 || g.Has("-d --delete")
	case "apply":
		return g.Has("--index --cached -3 --3way") && !g.Has("--check")
	case "add", "clean", "mv", "rm", "push", "prune":
		return !g.dryRun()
	}
	return gitWrites.Has(g.sub) && !g.Has("--dry-run")
}
