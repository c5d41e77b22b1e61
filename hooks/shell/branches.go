package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sdj/hooks/shell/argv"
)

// state is a key of analyzer.branches.
func (g gitCall) state(name string) string { return name + " " + g.toplevel() }

func (g gitCall) ask(about func(dir string) string) string {
	if about == nil || !known(g.cwd()) || g.container {
		return ""
	}
	g.spend(diskCost)
	return about(g.cwd())
}

// startBranch stands for the branch that was checked out before the line, which is read only if needed.
const startBranch = "HEAD"

func (g gitCall) branch(name string) string {
	branch := cmp.Or(g.branches[g.state(name)], startBranch)
	if branch == startBranch {
		return g.ask(g.ctx.CurrentBranch)
	}
	return branch
}

func (g gitCall) trackBranch() {
	switch {
	case g.sub == "fetch":
		g.branches[g.state("fetched")] = g.Operand(1)
	case g.sub == "switch", g.sub == "checkout" && len(g.checkoutPaths()) == 0:
		target := cmp.Or(g.Value("-b -B -c -C --create --orphan"), g.Operand(0))
		if target == "-" {
			target = cmp.Or(g.branches[g.state("previous")], unknown)
		}
		if g.Has("--detach") {
			target = unknown
		}
		if target != "" {
			g.branches[g.state("previous")] = cmp.Or(g.branches[g.state("current")], startBranch)
			g.branches[g.state("current")] = target
		}
	}
}

func (g gitCall) rebases() bool {
	if g.Has("-r --rebase --no-rebase") {
		return g.On("-r --rebase", "--no-rebase") && g.Value("--rebase") != "false"
	}
	return g.config["pull.rebase"] == "true"
}

func (g gitCall) checkMerge(revisions []string) {
	if len(revisions) == 0 || g.Has("--abort --continue --quit --dry-run") {
		return
	}
	defaultBranch := g.ask(g.ctx.DefaultBranch)
	isDefault := func(name string) bool {
		return name != "" && (name == defaultBranch || argv.Set("main master").Has(name))
	}
	mergesDefault := slices.ContainsFunc(revisions, func(revision string) bool {
		name := g.branchOf(revision)
		return isDefault(name) || isDefault(withoutRemote(name)) || argv.Set("origin origin/HEAD upstream upstream/HEAD").Has(name) ||
			g.sub == "pull" && name == "HEAD"
	})
	g.reportIf(mergesDefault && !isDefault(g.branch("current")), ruleMergeMain)
}

// branchOf gives the branch that a revision or refspec starts from.
func (g gitCall) branchOf(revision string) string {
	switch revision {
	case "FETCH_HEAD":
		revision = g.branches[g.state("fetched")]
	case "-", "@{-1}":
		if g.branches[g.state("previous")] != "" {
			return g.branch("previous")
		}
	}
	if i := strings.IndexAny(revision, ":~^@"); i >= 0 {
		revision = revision[:i]
	}
	for _, prefix := range []string{"+", "refs/", "heads/", "remotes/"} {
		revision = strings.TrimPrefix(revision, prefix)
	}
	return revision
}

// withoutRemote takes the first element for a remote, unless it is a usual prefix of topic branches.
func withoutRemote(name string) string {
	first, rest, _ := strings.Cut(path.Clean(name), "/")
	if argv.Set("feature feat fix bugfix hotfix chore docs refactor release test topic wip backup").Has(first) {
		return ""
	}
	return rest
}
