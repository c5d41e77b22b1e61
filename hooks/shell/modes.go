package shell

import (
	"slices"
	"strconv"
	"strings"
)

func (c call) checkModes() {
	switch c.program {
	case "chmod", "gchmod":
		c.reportIf(opensToAll(c.parse("--reference").Operand(0)), ruleChmod777)
	case "mkdir", "install", "mkfifo":
		c.reportIf(opensToAll(c.parse("-m --mode -o -g -t").Value("-m --mode")), ruleChmod777)
	case "rsync":
		modes := strings.Split(c.parse(rsyncOptions).Value("--chmod"), ",")
		c.reportIf(slices.ContainsFunc(modes, func(mode string) bool { return opensToAll(strings.TrimLeft(mode, "DF")) }), ruleChmod777)
	}
}

// opensToAll reports whether a mode, octal or symbolic, sets all nine permission bits.
func opensToAll(mode string) bool {
	if bits, err := strconv.ParseUint(strings.TrimLeft(mode, "=+"), 8, 32); err == nil {
		return bits&0o777 == 0o777
	}
	bits := 0
	for clause := range strings.SplitSeq(mode, ",") {
		bits = applyClause(bits, clause)
	}
	return bits == 0o777
}

func applyClause(bits int, clause string) int {
	who, op := 0, '+'
	actions := strings.TrimLeft(clause, "ugoa")
	for _, r := range clause[:len(clause)-len(actions)] {
		who |= [...]int{0o700, 0o070, 0o007, 0o777}[strings.IndexRune("ugoa", r)]
	}
	if who == 0 {
		who = 0o755 // what the usual umask leaves
	}
	for _, r := range actions {
		perms := 0
		switch r {
		case '=':
			bits &^= who
			op = r
		case '+', '-':
			op = r
		case 'r', 'w', 'x', 'X':
			perms = [...]int{4, 2, 1, 1}[strings.IndexRune("rwxX", r)]
		case 'u', 'g', 'o':
			perms = bits >> (3 * strings.IndexRune("ogu", r)) & 7
		}
		if op == '-' {
			bits &^= perms * 0o111 & who
		} else {
			bits |= perms * 0o111 & who
		}
	}
	return bits
}
