package shell

import (
	"path"
	"slices"
	"strings"

	"sdj/hooks/shell/argv"
)

// call is a program about to run.
type call struct {
	frame
	program string
	args    []string
}

func (c call) parse(valued argv.Set) argv.Args { return argv.Syntax{Valued: valued}.Parse(c.args) }

func leading(valued argv.Set, args []string) argv.Args {
	return argv.Syntax{Valued: valued, Leading: true}.Parse(args)
}

// run follows a command given as words, and gives its output.
func (f frame) run(words []string) string {
	if len(words) == 0 {
		return ""
	}
	f.enter()
	defer f.leave()
	size := 0
	for _, word := range words {
		size += 16 + len(word)
	}
	f.spend(size)
	f.reportIf(strings.HasPrefix(words[0], download), rulePipeToShell)
	if strings.Contains(words[0], "/") {
		f.runWrittenFile(words)
	}
	c := call{f, programName(words[0]), words[1:]}
	c.checkUserRules()
	if out, ok := c.unwrap(); ok {
		return out
	}
	if c.program == "git" {
		return c.git()
	}
	if sub, ok := strings.CutPrefix(c.program, "git-"); ok {
		return f.run(append([]string{"git", sub}, c.args...))
	}
	c.record()
	if out, ok := c.interpret(); ok {
		return out
	}
	if c.asksForHelp() {
		return unknown
	}
	c.builtin()
	c.changeFiles()
	c.checkModes()
	c.checkDisks()
	c.checkDatabases()
	c.checkNetwork()
	return c.output()
}

// programName drops the directory, and a version as in "rimraf@5".
func programName(word string) string {
	name, _, _ := strings.Cut(path.Base(word), "@")
	return strings.TrimSuffix(name, ".exe")
}

func (c call) asksForHelp() bool {
	if argv.Set("echo printf ssh").Has(c.program) {
		return false
	}
	for _, arg := range c.args {
		if arg == "--" {
			break
		}
		if arg == "--help" {
			return true
		}
	}
	return slices.Equal(c.args, []string{"--version"})
}

// builtin follows the commands that change the shell's own state.
func (c call) builtin() {
	switch c.program {
	case "cd":
		c.chdir(c.parse("").Operands)
	case "pushd":
		stack, _ := c.scope.get("directory stack")
		c.spend(16 * len(stack.values))
		c.scope.set("directory stack", append([]string{c.cwd()}, stack.values...)...)
		c.chdir(append(c.parse("").Operands, "-"))
	case "popd":
		if stack, _ := c.scope.get("directory stack"); len(stack.values) > 0 {
			c.chdir(stack.values)
			c.scope.set("directory stack", stack.values[1:]...)
		}
	case "exit", "return", "continue":
		c.scope.exited = true
	case "unset":
		for _, name := range c.parse("").Operands {
			c.scope.put(name, variable{values: []string{""}})
		}
	case "read":
		c.read()
	case "mapfile", "readarray":
		c.scope.set(c.parse("-d -n -O -s -u").Operand(0), lines(c.content("-"))...)
	case "set":
		if a := c.parse("-o"); a.DashDash >= 0 {
			c.scope.set("@", a.Operands...)
		}
	case "shift":
		if args, _ := c.lookup("@"); len(args) > 0 && args[0] != unknown {
			c.scope.set("@", args[1:]...)
		}
	}
}

func (c call) chdir(operands []string) {
	target := c.variable("HOME")
	if len(operands) > 0 {
		target = operands[0]
	}
	if target == "-" {
		target = c.variable("OLDPWD")
	}
	c.scope.set("OLDPWD", c.cwd())
	c.scope.set("PWD", c.abs(target))
}

func (c call) read() {
	names := c.parse("-a -d -n -N -p -t -u").Operands
	line, _, _ := strings.Cut(c.content("-"), "\n")
	for i, name := range names {
		value := strings.TrimSpace(line)
		if i < len(names)-1 {
			value, line, _ = strings.Cut(value, " ")
		}
		if value == "" {
			value = unknown
		}
		c.scope.set(name, value)
	}
}
