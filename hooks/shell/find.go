package shell

import (
	"cmp"
	"slices"
	"strings"

	"sdj/hooks/shell/argv"
)

// search is what a find command looks for and does.
type search struct {
	roots    []string
	names    []string
	filtered bool
	narrowed bool // by more than names
	deletes  bool
	commands [][]string
}

func parseSearch(args []string) search {
	var s search
	for len(args) > 0 && argv.Set("-H -L -P -E -x").Has(args[0]) {
		args = args[1:]
	}
	for len(args) > 0 && !strings.HasPrefix(args[0], "-") && args[0] != "(" && args[0] != "!" {
		s.roots, args = append(s.roots, args[0]), args[1:]
	}
	if len(s.roots) == 0 {
		s.roots = []string{"."}
	}
	for i := 0; i < len(args); i++ {
		switch args[i] {
		case "-delete":
			s.deletes = true
		case "-exec", "-execdir", "-ok", "-okdir":
			rest := args[i+1:]
			end := slices.IndexFunc(rest, argv.Set("; +").Has)
			if end < 0 {
				end = len(rest)
			}
			s.commands = append(s.commands, rest[:end])
			i += end + 1
		case "-name", "-iname":
			negated := i > 0 && argv.Set("! -not").Has(args[i-1])
			if i++; i < len(args) && !negated {
				s.names = append(s.names, args[i])
			}
			s.filtered = true
		case "-prune":
			s.narrowed = true
			if i+1 < len(args) && args[i+1] == "-o" { // the names so far are left out
				s.names = nil
			}
		case "-depth", "-print", "-print0", "-xdev":
		case "-type", "-maxdepth":
			i++
			s.filtered = s.filtered || i < len(args) && argv.Set("l 1").Has(args[i])
		default:
			s.filtered, s.narrowed = true, true
		}
	}
	return s
}

// matches are patterns that stand for what the search finds, at whatever depth.
func (f frame) matches(s search) []string {
	if !s.filtered {
		return s.roots
	}
	if len(s.names) == 0 {
		s.names = []string{someNames}
	}
	var found []string
	for _, root := range s.roots {
		for _, name := range s.names {
			f.spend(len(root) + len(name))
			if s.narrowed {
				name = narrowed(name)
			}
			found = append(found, root+"/"+name)
		}
	}
	return found
}

func (c call) find() string {
	c.record()
	return c.search(parseSearch(c.args))
}

func (c call) search(s search) string {
	found := c.matches(s)
	if s.deletes {
		c.change(removedTree, found...)
	}
	c.sweeping = true
	var out strings.Builder
	for _, words := range s.commands {
		out.WriteString(c.runEach(words, "{}", found))
	}
	if len(s.commands) > 0 {
		return out.String()
	}
	return strings.Join(found, "\n") + "\n"
}

func (c call) fd() string {
	c.record()
	s := search{filtered: true, narrowed: true, roots: []string{"."}}
	if i := slices.IndexFunc(c.args, argv.Set("-x -X --exec --exec-batch").Has); i >= 0 {
		words := slices.Clone(c.args[i+1:])
		if !strings.Contains(strings.Join(words, " "), "{}") {
			words = append(words, "{}")
		}
		s.commands, c.args = [][]string{words}, c.args[:i]
	}
	a := c.parse("-e -t -d -E --extension --type --max-depth --exclude")
	if len(a.Operands) > 1 {
		s.roots = a.From(1)
	}
	s.names = []string{"*" + cmp.Or(strings.Trim(a.Operand(0), "^$./"), a.Value("-e --extension"))}
	return c.search(s)
}
