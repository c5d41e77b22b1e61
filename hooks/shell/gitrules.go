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
	case "push", "send-pack":
		g.checkPush()
	case "reset":
		g.reportIf(g.Has("--hard"), ruleHardReset)
	case "read-tree":
		g.reportIf(g.Has("--reset") && g.Has("-u") && !g.dryRun(), ruleHardReset)
	case "merge":
		g.checkMerge(g.Operands)
	case "pull":
		if !g.rebases() {
			g.checkMerge(g.From(1))
		}
	case "config":
		g.checkConfig()
	case "lfs", "maintenance":
		if argv.Set("install uninstall register unregister start").Has(g.Operand(0)) && !g.Has("--local --worktree --file --config-file") {
			g.checkGlobalConfig()
		}
	case "checkout":
		g.change(written, g.checkoutPaths()...)
	case "restore":
		if g.restoresFiles() {
			g.change(written, g.Operands...)
		}
	case "clone":
		g.change(written, g.Operand(1))
	case "rm", "mv", "apply":
		g.changeFiles()
	}
	g.reportIf(g.discardsWork(), ruleDiscardWork)
	g.reportIf(g.writesLedger(), ruleLedgerWrite)
}

func (g gitCall) restoresFiles() bool { return !g.Has("-S --staged") || g.Has("-W --worktree") }

func (g gitCall) discardsWork() bool {
	const force = "-f --force"
	switch g.sub {
	case "checkout":
		return g.Has(force+" --pathspec-from-file") || len(g.checkoutPaths()) > 0 && !g.Has("--ours --theirs --conflict")
	case "switch":
		return g.Has(force + " --discard-changes")
	case "restore":
		return g.restoresFiles()
	case "clean":
		return (g.Has(force) || isFalse(g.config["clean.requireforce"])) && !g.dryRun()
	case "stash":
		return argv.Set("drop clear").Has(g.Operand(0))
	case "branch":
		return (g.Has("-D") || g.Has("-d --delete") && g.Has(force)) && !g.Has("-r --remotes")
	case "worktree":
		return g.Operand(0) == "remove" && g.Has(force)
	case "checkout-index":
		return g.Has(force) && !g.Has("--prefix")
	}
	return false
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
			g.change(removal(g.Has("-r") && below(name, g.ctx.Project)), name)
		}
	}
}

func (g gitCall) checkPush() {
	if g.dryRun() {
		return
	}
	forced := g.On("-f --force", "--no-force") || g.On("--force-with-lease", "--no-force-with-lease") ||
		g.On("--mirror", "--no-mirror") || g.forcesPush()
	plus := slices.ContainsFunc(g.Operands, func(refspec string) bool { return strings.HasPrefix(refspec, "+") })
	g.reportIf(forced || plus, ruleForcePush)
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
		repo := g.repository()
		return !info.IsDir() || repo != nil && !repo.MayHaveRef(word) // a branch may well share a directory's name
	}
	_, err := g.stat(g.cwd())
	return err != nil && extensions.Has(path.Ext(word)) // with no directory to look at, guess
}
