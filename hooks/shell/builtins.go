package shell

import "strings"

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
