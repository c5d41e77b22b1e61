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

// repository is nil where nothing can be known of it.
func (g gitCall) repository() Repository {
	if g.ctx.Repository == nil || !known(g.dir) || g.container {
		return nil
	}
	g.spend(diskCost)
	return g.ctx.Repository(g.dir)
}

// startBranch stands for the branch that was checked out before the line, which is read only if needed.
const startBranch = "HEAD"

func (g gitCall) branch(name string) string {
	branch := cmp.Or(g.branches[g.state(name)], startBranch)
	if branch != startBranch {
		return branch
	}
	if repo := g.repository(); repo != nil {
		return repo.Branch()
	}
	return unknown
}

func (g gitCall) upstream() string {
	branch := g.branch("current")
	if start := g.branches[g.state("upstream of "+branch)]; start != "" {
		return start
	}
	return g.setting("branch." + branch + ".merge")
}

// setting is a configuration value: from the command line, or else from the files.
func (g gitCall) setting(key string) string {
	if value, given := g.config[key]; given {
		return cmp.Or(value, "true")
	}
	if repo := g.repository(); repo != nil {
		return repo.Setting(key)
	}
	return ""
}

func (g gitCall) trackBranch() {
	switch verb := g.Operand(0); {
	case g.sub == "fetch":
		g.branches[g.state("fetched")] = strings.Join(g.From(1), " ")
	case g.sub == "switch", g.sub == "checkout" && len(g.checkoutPaths()) == 0:
		g.trackSwitch()
	case g.sub == "rebase":
		g.switchTo(g.Operand(1))
	case g.sub == "stash" && verb == "branch":
		g.switchTo(g.Operand(1))
	case g.sub == "branch" && g.Has("-m -M --move") && len(g.Operands) == 1:
		g.switchTo(verb)
	case g.sub == "worktree" && verb == "add":
		g.branches["current "+g.abs(g.Operand(1))] = cmp.Or(g.Value("-b -B"), g.Operand(2), unknown)
	}
}

func (g gitCall) trackSwitch() {
	switch created, start := g.Value("-b -B -c -C --create --force-create --orphan"), g.Operand(0); {
	case created != "":
		g.switchTo(created)
		if strings.HasPrefix(start, "origin/") && !g.Has("--no-track") {
			g.branches[g.state("upstream of "+created)] = start
		}
	case g.Has("-d --detach"):
		g.switchTo(unknown)
	case g.Has("-t --track"):
		g.switchTo(withoutRemote(start))
	case start == "-":
		g.switchTo(cmp.Or(g.branches[g.state("previous")], unknown))
	default:
		g.switchTo(start)
	}
}

func (g gitCall) switchTo(branch string) {
	if branch != "" {
		g.branches[g.state("previous")] = cmp.Or(g.branches[g.state("current")], startBranch)
		g.branches[g.state("current")] = branch
	}
}

func (g gitCall) rebases() bool {
	if g.Has("-r --rebase --no-rebase") {
		return g.On("-r --rebase", "--no-rebase") && !isFalse(g.Value("-r --rebase"))
	}
	setting := cmp.Or(g.setting("branch."+g.branch("current")+".rebase"), g.setting("pull.rebase"))
	return setting != "" && !isFalse(setting)
}

func (g gitCall) checkMerge(revisions []string) {
	if g.Has("--abort --continue --quit --dry-run") {
		return
	}
	if len(revisions) == 0 {
		revisions = []string{"@{u}"}
	} else if slices.Contains(revisions, "FETCH_HEAD") {
		revisions = append(strings.Fields(g.branches[g.state("fetched")]), revisions...)
	}
	defaultBranch := ""
	if repo := g.repository(); repo != nil {
		defaultBranch = repo.DefaultBranch()
	}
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
	case "@{u}", "@{upstream}":
		revision = g.upstream()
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
