package shell

import (
	"slices"

	"sdj/hooks/shell/argv"
)

func (f frame) lefthookOff() bool { return argv.Set("0 false").Has(f.scope.exported("LEFTHOOK")) }

func (g gitCall) checkHooks() {
	const hooked argv.Set = "commit push merge pull rebase am cherry-pick revert checkout switch"
	if !hooked.Has(g.sub) || g.Has("--dry-run") || g.sub == "push" && g.dryRun() {
		return
	}
	option := argv.Set("--no-verify")
	if g.sub == "commit" || g.sub == "am" {
		option += " -n"
	}
	_, moved := g.config["core.hookspath"]
	switchedOff := g.lefthookOff() || g.scope.exported("HUSKY") == "0" || slices.ContainsFunc(
		[]string{"SKIP", "LEFTHOOK_EXCLUDE", "HUSKY_SKIP_HOOKS", "SKIP_SIMPLE_GIT_HOOKS", "OVERCOMMIT_DISABLE"},
		func(name string) bool { return g.scope.exported(name) != "" })
	g.reportIf(g.On(option, "--verify") || moved || switchedOff, ruleSkipHooks)
}

// checkHookManagers covers the programs that write Git's hooks directory.
func (c call) checkHookManagers() {
	if !argv.Set("lefthook pre-commit prek husky").Has(c.program) {
		return
	}
	verb := c.parse("").Operand(0)
	c.reportIf(verb == "uninstall", ruleSkipHooks)
	c.reportIf(c.gitIsReadOnly(c.cwd()) && (verb == "install" || c.program == "husky"), ruleGitReadOnly)
}
