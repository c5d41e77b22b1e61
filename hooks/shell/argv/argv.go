// Package argv splits a program's arguments into options and operands.
package argv

import (
	"slices"
	"strings"
)

// Set is a list of words with one space between them. As a constant it costs
// nothing at start-up.
type Set string

// Has reports whether word is in the set.
func (s Set) Has(word string) bool {
	return word != "" && strings.Contains(string(s), word) && s.any(func(w string) bool { return w == word })
}

func (s Set) any(match func(string) bool) bool {
	for w := range strings.SplitSeq(string(s), " ") {
		if match(w) {
			return true
		}
	}
	return false
}

// Syntax is how a program reads its arguments.
type Syntax struct {
	Valued   Set  // options that take a value
	Attached Set  // short options whose optional value is the rest of the word
	Leading  bool // options end at the first operand
	Abbrev   bool // a long option may be cut short
}

// Option is one option, with its dashes. A cluster gives one for each letter.
type Option struct{ Name, Value string }

// Args are parsed arguments.
type Args struct {
	Options  []Option
	Operands []string
	DashDash int // how many operands came before "--", or -1
	abbrev   bool
}

// Parse reads args, which do not include the program's name.
func (s Syntax) Parse(args []string) Args {
	a := Args{DashDash: -1, abbrev: s.Abbrev}
	for i := 0; i < len(args); i++ {
		arg := args[i]
		switch {
		case arg == "--":
			a.DashDash = len(a.Operands)
			a.Operands = append(a.Operands, args[i+1:]...)
			return a
		case len(arg) > 1 && arg[0] == '-':
			if a.add(s, arg) && i+1 < len(args) {
				i++
				a.Options[len(a.Options)-1].Value = args[i]
			}
		case s.Leading:
			a.Operands = slices.Clip(args[i:])
			return a
		default:
			a.Operands = append(a.Operands, arg)
		}
	}
	return a
}

// add records the options in arg and reports whether the last awaits a value.
func (a *Args) add(s Syntax, arg string) bool {
	if arg[1] == '-' || s.Valued.Has(arg) {
		name, value, attached := strings.Cut(arg, "=")
		a.Options = append(a.Options, Option{name, value})
		return !attached && a.named(name, s.Valued)
	}
	var seen [256]bool // a letter counts once, however long the cluster
	for i := 1; i < len(arg); i++ {
		if seen[arg[i]] {
			continue
		}
		seen[arg[i]] = true
		name := "-" + arg[i:i+1]
		if valued := s.Valued.Has(name); valued || s.Attached.Has(name) {
			a.Options = append(a.Options, Option{name, arg[i+1:]})
			return valued && i+1 == len(arg)
		}
		a.Options = append(a.Options, Option{Name: name})
	}
	return false
}

func (a Args) named(given string, names Set) bool {
	if a.abbrev && len(given) > 2 {
		return names.any(func(name string) bool { return strings.HasPrefix(name, given) })
	}
	return names.Has(given)
}

// Has reports whether any of the options was given.
func (a Args) Has(names Set) bool { return a.On(names, "") }

// On reports whether one of names was given and none of off after it.
func (a Args) On(names, off Set) bool {
	for _, o := range slices.Backward(a.Options) {
		if a.named(o.Name, names) {
			return true
		}
		if off.Has(o.Name) {
			return false
		}
	}
	return false
}

// Values are the values given to any of the options.
func (a Args) Values(names Set) []string {
	var values []string
	for _, o := range a.Options {
		if a.named(o.Name, names) {
			values = append(values, o.Value)
		}
	}
	return values
}

// Value is the last value given to any of the options, or "".
func (a Args) Value(names Set) string {
	if values := a.Values(names); len(values) > 0 {
		return values[len(values)-1]
	}
	return ""
}

// Operand is operand i, or "".
func (a Args) Operand(i int) string {
	if i < 0 || i >= len(a.Operands) {
		return ""
	}
	return a.Operands[i]
}

// From is the operands from i on.
func (a Args) From(i int) []string { return a.Operands[min(i, len(a.Operands)):] }
