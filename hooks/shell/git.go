package shell

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"sdj/hooks/shell/argv"
)

// gitCall is a Git subcommand with its parsed arguments.
type gitCall struct {
	frame
	argv.Args
	sub    string
	config map[string]string // given for this call alone; keys in lower case
}

func gitSyntax(sub string) argv.Syntax {
	s := argv.Syntax{Abbrev: true}
	switch sub {
	case "commit":
		s.Valued, s.Attached = "-m -F -C -c -t --message --file --author --date --fixup --squash --trailer --reuse-message --cleanup", "-S -u"
	case "push":
		s.Valued = "-o --push-option --repo --receive-pack"
	case "merge", "pull", "fetch":
		s.Valued, s.Attached = "-m -F -s -X -j --message --file --strategy --strategy-option --depth --into-name --refmap", "-S"
	case "rebase":
		s.Valued = "-x -s -X --exec --onto --strategy"
	case "checkout", "switch":
		s.Valued = "-b -B -c -C --orphan --create"
	case "restore":
		s.Valued = "-s --source"
	case "clean":
		s.Valued = "-e --exclude"
	case "config":
		s.Valued = "-f -t --file --blob --type --default --comment --value"
	case "stash", "update-ref", "symbolic-ref", "notes":
		s.Valued = "-m --message --ref"
	case "tag", "branch", "for-each-ref":
		s.Valued = "--format --sort --points-at --count"
	}
	return s
}

func (c call) git() string {
	global := leading("-C -c --git-dir --work-tree --namespace --config-env", c.args)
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
	g := gitCall{c.frame, gitSyntax(sub).Parse(args), sub, c.gitConfig(global)}
	if alias, ok := g.config["alias."+strings.ToLower(sub)]; ok && !gitWrites.Has(sub) {
		if source, ok := strings.CutPrefix(alias, "!"); ok {
			return c.script(source + " " + quoteAll(args))
		}
		return c.script("git " + alias + " " + quoteAll(args))
	}
	if g.Has("-h") || slices.Contains(g.Options, argv.Option{Name: "--help"}) {
		return unknown
	}
	g.check()
	g.checkHooks()
	g.checkReadOnly()
	g.runNested(args)
	g.trackBranch()
	return g.output()
}

func (f frame) gitConfig(global argv.Args) map[string]string {
	config := map[string]string{}
	settings := strings.Fields(strings.ReplaceAll(f.scope.exported("GIT_CONFIG_PARAMETERS"), "'", ""))
	for i := 0; ; i++ {
		key := f.scope.exported("GIT_CONFIG_KEY_" + strconv.Itoa(i))
		if key == "" {
			break
		}
		settings = append(settings, key+"="+f.scope.exported("GIT_CONFIG_VALUE_"+strconv.Itoa(i)))
	}
	for _, setting := range append(settings, global.Values("-c --config-env")...) {
		f.spend(len(setting))
		key, value, _ := strings.Cut(setting, "=")
		config[strings.ToLower(key)] = value
	}
	return config
}

// runNested follows the commands that Git runs for its caller.
func (g gitCall) runNested(args []string) {
	switch {
	case g.sub == "rebase":
		for _, source := range g.Values("-x --exec") {
			g.subshell().script(source)
		}
	case g.sub == "bisect" && g.Operand(0) == "run":
		g.subshell().run(args[1:])
	case g.sub == "submodule" && g.Operand(0) == "foreach":
		words := leading("", args[slices.Index(args, "foreach")+1:]).Operands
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
		return "*\n"
	}
	return unknown
}

func (g gitCall) toplevel() string {
	if within(g.cwd(), g.ctx.Project) {
		return g.ctx.Project
	}
	return g.cwd()
}
