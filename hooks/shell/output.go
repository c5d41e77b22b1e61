package shell

import (
	"cmp"
	"path"
	"strconv"
	"strings"
)

// output is what the call prints, as far as a later part of the line could act on it.
func (c call) output() string {
	switch c.program {
	case "cd", "pushd", "popd", "true", ":", "set", "test", "[", "mkdir", "sleep", "read":
		return ""
	case "echo":
		return c.echo()
	case "printf":
		return c.printf()
	case "pwd":
		return c.cwd() + "\n"
	case "mktemp":
		return c.mktemp() + "\n"
	case "cat", "gunzip", "zcat", "pv":
		return c.concatenate(c.parse("").Operands)
	case "tee", "sort", "uniq", "tr", "envsubst", "tac":
		return cmp.Or(c.content("-"), unknown)
	case "head", "tail", "grep":
		return cmp.Or(narrowed(c.content("-")), unknown)
	case "sed", "awk", "base64", "jq":
		return derived(c.concatenate(append(c.parse("").Operands, "-")))
	case "dirname":
		return c.eachOperand(parentOf)
	case "basename":
		return path.Base(c.parse("").Operand(0)) + "\n"
	case "realpath", "readlink":
		return c.eachOperand(c.abs)
	case "which":
		return c.eachOperand(func(name string) string { return "/usr/bin/" + name })
	case "ls":
		return c.list()
	case "date", "seq", "whoami", "uname":
		return "0" + unknown + "\n" // not empty, and no path
	case "curl", "wget", "wget2", "http", "https", "xh", "fetch", "aria2c":
		return c.fetch()
	case "gh":
		if c.parse("").Operand(0) == "api" {
			return download
		}
	}
	return derived(c.content("-"))
}

func parentOf(name string) string {
	if dir := path.Dir(name); known(name) || !known(dir) || path.IsAbs(dir) {
		return dir
	}
	return unknown
}

func (c call) eachOperand(convert func(string) string) string {
	var out strings.Builder
	for _, name := range c.parse("").Operands {
		out.WriteString(convert(name) + "\n")
	}
	return out.String()
}

func (c call) list() string {
	a := c.parse("")
	if len(a.Operands) == 0 {
		return someNames + "\n"
	}
	return c.eachOperand(func(name string) string {
		if a.Has("-d") || isGlob(name) {
			return name
		}
		return someNames
	})
}

func (f frame) concatenate(names []string) string {
	if len(names) == 0 {
		return f.content("-")
	}
	var out strings.Builder
	for _, name := range names {
		out.WriteString(f.content(name))
	}
	return out.String()
}

func (c call) echo() string {
	args, escapes := c.args, false
	for len(args) > 0 && len(args[0]) > 1 && strings.TrimRight(args[0], "neE") == "-" {
		escapes = escapes || strings.Contains(args[0], "e")
		args = args[1:]
	}
	text := strings.Join(args, " ") + "\n"
	if escapes {
		return backslashes(text)
	}
	return text
}

func (c call) printf() string {
	a := leading("-v", c.args)
	format, args := backslashes(a.Operand(0)), a.From(1)
	var out strings.Builder
	for {
		c.spend(len(format))
		before := len(args)
		for rest := format; rest != ""; {
			text, verb, found := strings.Cut(rest, "%")
			out.WriteString(text)
			if verb = strings.TrimLeft(verb, "-+ #.0123456789"); !found || verb == "" {
				break
			}
			if rest = verb[1:]; verb[0] == '%' {
				out.WriteByte('%')
			} else if len(args) > 0 {
				out.WriteString(args[0])
				args = args[1:]
			}
		}
		if len(args) == 0 || len(args) == before {
			break
		}
	}
	if a.Has("-v") {
		c.scope.set(a.Value("-v"), out.String())
		return ""
	}
	return out.String()
}

// mktemp makes up a name that marks the path as created by the line itself.
func (c call) mktemp() string {
	a := c.parse("-p --suffix")
	dir := cmp.Or(a.Value("-p --tmpdir"), c.variable("TMPDIR"))
	if len(a.Operands) > 0 && !a.Has("-p -t --tmpdir") {
		dir = path.Dir(a.Operand(0))
	}
	c.serial++
	return c.abs(dir + "/" + freshName + strconv.Itoa(c.serial))
}
