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
	c.checkHookManagers()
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
