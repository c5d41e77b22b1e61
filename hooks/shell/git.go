package shell

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sdj/hooks/shell/argv"
)

// gitCall is a Git subcommand with its parsed arguments.
type gitCall struct {
	frame
	argv.Args
	words  []string // the arguments as given
	sub    string
	dir    string            // in the repository that it works on
	config map[string]string // given for this call alone; keys in lower case
}

func gitSyntax(sub string) argv.Syntax {
	s := argv.Syntax{Abbrev: true}
	switch sub {
	case "commit":
		s.Valued, s.Attached = "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer --reuse-message --reedit-message --template --cleanup", "-S -u"
	case "push":
		s.Valued = "-o --push-option --repo --receive-pack --recurse-submodules"
	case "merge", "pull", "fetch":
		s.Valued = "-m -F -s -X -j -o --message --file --strategy --strategy-option --cleanup --into-name --refmap " +
			"--depth --deepen --shallow-since --shallow-exclude --upload-pack --server-option --filter"
		s.Attached = "-S -r"
	case "rebase":
		s.Valued = "-x -s -X --exec --onto --strategy"
	case "checkout", "switch":
		s.Valued = "-b -B -c -C --orphan --create --conflict"
	case "worktree":
		s.Valued = "-b -B --reason"
	case "clone", "init":
		s.Valued = "-b -o -c -j --branch --initial-branch --origin --config --jobs --depth --filter --template --reference"
	case "restore":
		s.Valued = "-s --source"
	case "clean":
		s.Valued = "-e --exclude"
	case "config":
		s.Valued = "-f -t --file --blob --type --default --comment --value"
	case "stash", "update-ref", "symbolic-ref", "refs", "notes":
		s.Valued = "-m --message --ref"
	case "tag", "branch", "for-each-ref":
		s.Valued = "--format --sort --points-at --count --forked"
	}
	return s
}

func (c call) git() string {
	global := leading("-C -c --git-dir --work-tree --namespace --config-env --attr-source", c.args)
	c.frame = c.subshell()
	for _, dir := range global.Values("-C") {
		c.scope.set("PWD", c.abs(dir))
	}
	c.args = global.Operands
	c.record()
	if len(c.args) == 0 || global.Has("--help -h --version") {
		return unknown
	}
	sub, args := c.args[0], c.args[1:]
	dir := c.abs(cmp.Or(global.Value("--git-dir"), c.scope.exported("GIT_DIR")))
	g := gitCall{c.frame, gitSyntax(sub).Parse(args), args, sub, dir, c.gitConfig(global)}
	if g.Has("-h") || slices.Contains(g.Options, argv.Option{Name: "--help"}) {
		return unknown
	}
	g.check()
	g.checkHooks()
	g.checkReadOnly()
	g.runNested()
	g.trackBranch()
	return g.output()
}

// runNested follows the commands that Git runs for its caller.
func (g gitCall) runNested() {
	switch alias := g.config["alias."+strings.ToLower(g.sub)]; {
	case strings.HasPrefix(alias, "!"):
		g.script(alias[1:] + " " + Quote(g.words))
	case alias != "" && !gitWrites.Has(g.sub) && !strings.HasPrefix(alias+" ", g.sub+" "): // Git's own commands come first
		g.script("git " + alias + " " + Quote(g.words))
	case g.sub == "rebase":
		for _, source := range g.Values("-x --exec") {
			g.subshell().script(source)
		}
	case g.sub == "bisect" && g.Operand(0) == "run":
		g.subshell().run(g.words[1:])
	case g.sub == "submodule" && g.Operand(0) == "foreach":
		words := leading("", g.words[slices.Index(g.words, "foreach")+1:]).Operands
		if inner := g.in("submodule" + unknown); len(words) == 1 {
			inner.script(words[0])
		} else {
			inner.run(words)
		}
	}
}

func (g gitCall) output() string {
	switch {
	case g.sub == "rev-parse" && g.Has("--show-toplevel"):
		return g.toplevel() + "\n"
	case g.sub == "rev-parse" && g.Has("--git-dir --git-common-dir --absolute-git-dir"):
		return g.toplevel() + "/.git\n"
	case argv.Set("rev-parse symbolic-ref").Has(g.sub) && strings.HasSuffix(g.Operand(0), "origin/HEAD"):
		return "origin/main\n" // any name of the default branch will do
	case g.sub == "for-each-ref" || g.sub == "show-ref":
		if ref := strings.TrimRight(g.Operand(0), "/*"); isLedgerRef(ref) {
			ref += "/" + unknown
			return strings.Replace(cmp.Or(g.Value("--format"), ref), "%(refname)", ref, 1) + "\n"
		}
	case g.sub == "ls-files" || g.sub == "diff" && g.Has("--name-only"):
		return someNames + "\n"
	}
	return unknown
}

// toplevel is the project, or a worktree that the line has added. Elsewhere the directory itself must do.
func (g gitCall) toplevel() string {
	for dir := g.dir; path.IsAbs(dir) && dir != "/"; dir = path.Dir(dir) {
		g.spend(len(dir))
		if dir == g.ctx.Project || g.branches["current "+dir] != "" {
			return dir
		}
	}
	return g.dir
}
