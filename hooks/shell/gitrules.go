package shell

import (
	"path"
	"slices"
	"strings"

	"sdj/hooks/shell/argv"
)

func (g gitCall) dryRun() bool { return g.On("-n --dry-run", "--no-dry-run") }

func (g gitCall) check() {
	switch g.sub {
	case "push":
		g.checkPush()
	case "reset":
		g.reportIf(g.Has("--hard"), ruleHardReset)
	case "merge":
		g.checkMerge(g.Operands)
	case "pull":
		g.checkFetch()
		if !g.rebases() {
			g.checkMerge(g.From(1))
		}
	case "fetch":
		g.checkFetch()
	case "config":
		g.checkConfig()
	case "checkout":
		g.checkCheckout()
	case "switch":
		g.reportIf(g.Has("-f --force --discard-changes"), ruleDiscardWork)
	case "restore":
		if !g.Has("-S --staged") || g.Has("-W --worktree") {
			g.report(ruleDiscardWork)
			g.changeAll(Write, g.Operands, true)
		}
	case "clean":
		g.reportIf((g.Has("-f --force") || g.config["clean.requireforce"] == "false") && !g.dryRun(), ruleDiscardWork)
	case "stash":
		g.reportIf(argv.Set("drop clear").Has(g.Operand(0)), ruleDiscardWork)
	case "branch":
		g.reportIf((g.Has("-D") || g.Has("-d --delete") && g.Has("-f --force")) && !g.Has("-r"), ruleDiscardWork)
	case "worktree":
		g.reportIf(g.Operand(0) == "remove" && g.Has("-f --force"), ruleDiscardWork)
	case "checkout-index":
		g.reportIf(g.Has("-f --force") && !g.Has("--prefix"), ruleDiscardWork)
	case "update-ref":
		g.reportIf(isLedgerRef(g.Operand(0)) || g.Has("--stdin") && updatesLedger(g.content("-")), ruleLedgerWrite)
	case "symbolic-ref":
		g.reportIf(isLedgerRef(g.Operand(0)) && (len(g.Operands) > 1 || g.Has("-d --delete")), ruleLedgerWrite)
	case "rm", "mv", "apply":
		g.changeFiles()
	}
}

func (g gitCall) changeFiles() {
	switch {
	case g.dryRun() || g.Has("--cached --check --stat --numstat"):
	case g.sub == "mv":
		call{frame: g.frame, program: "mv"}.copy(g.Args)
	case g.sub == "apply":
		g.applyDiff(g.concatenate(g.Operands), true)
	default:
		for _, name := range g.Operands {
			if name = g.abs(name); name == g.ctx.Project { // Git keeps the root and .git
				name += "/*"
			}
			g.change(Remove, name, g.Has("-r") && below(name, g.ctx.Project))
		}
	}
}

func isLedgerRef(ref string) bool { return within(ref, "refs/sdj") || ref == "refs/*" }

func updatesLedger(commands string) bool {
	return slices.ContainsFunc(lines(commands), func(line string) bool {
		words := strings.Fields(line)
		return len(words) > 1 && words[0] != "verify" && isLedgerRef(words[1])
	})
}

func (g gitCall) checkPush() {
	if g.dryRun() {
		return
	}
	forced := g.On("-f --force", "--no-force") || g.On("--force-with-lease --mirror", "--no-force-with-lease")
	for _, refspec := range g.Operands {
		destination := strings.TrimPrefix(refspec[strings.LastIndexByte(refspec, ':')+1:], "+")
		g.reportIf(isLedgerRef(destination), ruleLedgerWrite)
		forced = forced || strings.HasPrefix(refspec, "+")
	}
	g.reportIf(forced, ruleForcePush)
}

func (g gitCall) checkFetch() {
	for _, refspec := range append(g.Values("--refmap"), g.From(1)...) {
		_, destination, _ := strings.Cut(refspec, ":")
		g.reportIf(isLedgerRef(destination) && !g.Has("--dry-run"), ruleLedgerWrite)
	}
}

func (g gitCall) writesConfig() bool {
	if g.Has("-l --list --get --get-all --get-regexp --get-urlmatch --get-color --get-colorbool") || argv.Set("get list").Has(g.Operand(0)) {
		return false
	}
	return len(g.Operands) > 1 || g.Operand(0) == "edit" || g.Has("-e --edit --add --unset --unset-all --replace-all --remove-section --rename-section")
}

func (g gitCall) checkConfig() {
	if !g.writesConfig() {
		return
	}
	global := g.Has("--global")
	if file := g.scope.exported("GIT_CONFIG_GLOBAL"); global && file != "" {
		g.change(Write, file, false)
		global = false
	}
	if home := g.variable("HOME"); home != g.ctx.Home && g.isTemporary(home) {
		global = false
	}
	g.reportIf((global || g.Has("--system")) && !g.container, ruleGlobalConfig)
	g.change(Write, g.homeRelative(g.Value("-f --file")), false)
	if i := slices.IndexFunc(g.Operands, func(key string) bool { return strings.EqualFold(key, "core.hooksPath") }); i >= 0 && i+1 < len(g.Operands) {
		g.reportIf(g.Operand(i+1) == "" || g.Operand(i+1) == "/dev/null" || g.isTemporary(g.Operand(i+1)), ruleSkipHooks)
	}
}

// checkoutPaths are the operands of a checkout that name files.
func (g gitCall) checkoutPaths() []string {
	switch {
	case g.DashDash >= 0:
		return g.From(g.DashDash)
	case g.Has("-b -B --orphan") || len(g.Operands) == 0:
		return nil
	case g.looksLikePath(g.Operand(0)) || g.Has("--ours --theirs"):
		return g.Operands
	}
	return g.From(1)
}

func (g gitCall) looksLikePath(word string) bool {
	const extensions argv.Set = ".go .mod .sum .js .jsx .ts .tsx .json .lock .md .py .rb .rs .java .c .h .cpp .css .html .yml .yaml .toml .txt .sh .sql .xml"
	if strings.HasPrefix(word, ".") || path.IsAbs(word) || strings.HasSuffix(word, "/") || isGlob(word) {
		return true
	}
	if info, err := g.stat(g.abs(word)); err == nil {
		return !info.IsDir() // a branch may well share a directory's name
	}
	_, err := g.stat(g.cwd())
	return err != nil && extensions.Has(path.Ext(word)) // with no directory to look at, guess
}

func (g gitCall) checkCheckout() {
	paths := g.checkoutPaths()
	resolvesConflict := g.Has("--ours --theirs --conflict")
	g.reportIf(g.Has("-f --force --pathspec-from-file") || len(paths) > 0 && !resolvesConflict, ruleDiscardWork)
	g.changeAll(Write, paths, true)
}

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
