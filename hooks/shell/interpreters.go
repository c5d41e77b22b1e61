package shell

import (
	"cmp"
	"slices"
	"strings"

	"sdj/hooks/shell/argv"
)

const shells argv.Set = "sh bash zsh dash ksh ash mksh"

// interpreters run code that is not shell. Their code is not followed.
var interpreters = [...]struct {
	names  argv.Set
	valued argv.Set
	inline argv.Set // options that hold the code
	inert  argv.Set // options with which neither standard input nor an operand is run
}{
	{"python pypy", "-c -m -W -X", "-c", "-m -V"},
	{"node nodejs tsx ts-node bun deno", "-e -p --eval --print -r --require --import --input-type", "-e -p --eval --print", "-c --check -v"},
	{"ruby", "-e -r -I", "-e", "-c -v"},
	{"perl", "-e -E -I", "-e -E", "-c -v"},
	{"php", "-r -R -d -c", "-r -R", "-l -v"},
	{"lua luajit Rscript julia osascript elixir groovy", "-e", "-e", "-v"},
	{"fish csh tcsh nu", "-c --command", "-c --command", "-n"},
	{"pwsh powershell", "-c -Command", "-c -Command", ""},
}

// interpret follows a call that runs code, if the call is one.
func (c call) interpret() (out string, ok bool) {
	switch {
	case shells.Has(c.program):
		return c.shell(), true
	case c.program == "source" || c.program == ".":
		return c.script(c.content(leading("", c.args).Operand(0))), true
	case c.program == unknown && (len(c.args) == 0 || c.args[0] == "-s"): // such as $SHELL
		c.reportIf(isDownload(c.content("-")), rulePipeToShell)
	}
	name := strings.TrimRight(c.program, "0123456789.")
	for _, in := range interpreters {
		if !in.names.Has(name) {
			continue
		}
		a := argv.Syntax{Valued: in.valued, Attached: "-M -i", Leading: true}.Parse(c.args)
		if a.Operand(0) == "run" {
			a = leading(in.valued, a.From(1))
			c.reportIf(name == "deno" && isURL(a.Operand(0)), rulePipeToShell)
		}
		if a.Has("-i") && (name == "perl" || name == "ruby") {
			c.change(written, a.Operands...)
		}
		switch code := a.Value(in.inline); {
		case a.Has(in.inert) || a.Has("--version --help"):
		case a.Has(in.inline) && code != "-":
			c.checkCode(code)
		default:
			c.checkCode(c.content(cmp.Or(a.Operand(0), "-")))
		}
		return derived(c.content("-")), true
	}
	return "", false
}

func (c call) checkCode(code string) {
	runsInput := containsAny(code, "exec(sys.stdin", "eval(sys.stdin", "exec(open(0", "eval(STDIN", "eval STDIN")
	runsRequest := containsAny(code, "exec(urllib.request.urlopen(", "exec(urlopen(", "exec(requests.get(")
	c.reportIf(isDownload(code) || runsRequest || runsInput && isDownload(c.content("-")), rulePipeToShell)
	for line := range strings.Lines(code) {
		c.reportIf(containsAny(line, obligationsFlag+"'", obligationsFlag+`"`) &&
			containsAny(line, "unlink", "remove(", "rename", "rmSync", "delete(", ".touch(", "utime", "write_text", "writeFile", "'w'", `"w"`, "'a'", `"a"`), ruleObligations)
	}
}

func containsAny(text string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(text, part) })
}

func isDownload(code string) bool {
	return strings.HasPrefix(strings.TrimLeft(code, " \t\n"+unknown), download)
}

func (c call) shell() string {
	args := slices.Clone(c.args)
	for i, arg := range args {
		if strings.HasPrefix(arg, "+") { // +x is an option, too
			args[i] = "-" + arg[1:]
		}
	}
	a := leading("-o -O --rcfile --init-file", args)
	f := c.subshell()
	f.zsh = c.program == "zsh"
	switch {
	case a.Has("-n --version --help"):
		return unknown
	case a.Has("-c"):
		f.scope.set("0", a.Operand(1))
		f.scope.set("@", a.From(2)...)
		return f.script(a.Operand(0))
	case a.Has("-s") || len(a.Operands) == 0:
		f.scope.set("@", a.Operands...)
		f.stdin = unknown
		return f.script(c.content("-"))
	}
	return f.runFile(a.Operands)
}

// runFile follows a script whose text the line itself has written or downloaded.
func (f frame) runFile(words []string) string {
	source := f.content(words[0])
	f = f.subshell()
	f.stdin = unknown
	f.scope.set("0", words[0])
	f.scope.set("@", words[1:]...)
	return f.script(source)
}

func (f frame) runWrittenFile(words []string) {
	text := f.content(words[0])
	f.reportIf(isDownload(text), rulePipeToShell)
	if first, _, _ := strings.Cut(text, "\n"); strings.HasPrefix(first, "#!") &&
		slices.ContainsFunc(strings.Fields(first), func(word string) bool { return shells.Has(programName(word)) }) {
		f.runFile(words)
	}
}
