package shell

import (
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

func (f frame) parameter(p *syntax.ParamExp) []string {
	if p.NestedParam != nil {
		return []string{derived(f.text(&syntax.Word{Parts: []syntax.WordPart{p.NestedParam}}))}
	}
	if p.Param == nil {
		return []string{unknown}
	}
	values, found := f.lookup(p.Param.Value)
	if n, err := strconv.Atoi(p.Param.Value); err == nil && n > 0 {
		values, found = f.lookup("@")
		values = element(values, n-1)
	} else if p.Param.Value == "*" {
		values, found = f.lookup("@")
	}
	if p.Index != nil {
		values = f.indexed(values, p.Index)
	}
	switch {
	case p.Exp != nil:
		return f.operator(p, values, found)
	case p.Repl != nil:
		old, with := f.text(p.Repl.Orig), f.text(p.Repl.With)
		value := strings.Join(values, " ")
		if !known(value) || old == "" || strings.ContainsAny(old, "*?[#%") {
			return []string{derived(value)}
		}
		count := 1
		if p.Repl.All {
			count = strings.Count(value, old)
		}
		f.spend(len(value) + count*len(with))
		return []string{strings.Replace(value, old, with, count)}
	case p.Excl, p.Length, p.Slice != nil, p.Flags != nil, p.Modifiers != nil:
		return []string{unknown}
	}
	return values
}

func element(values []string, i int) []string {
	if i >= 0 && i < len(values) {
		return values[i : i+1]
	}
	if slices.Equal(values, []string{unknown}) {
		return values
	}
	return []string{""}
}

func (f frame) indexed(values []string, index syntax.ArithmExpr) []string {
	word, ok := index.(*syntax.Word)
	if !ok {
		f.substitutions(index)
		return []string{unknown}
	}
	text := f.text(word)
	if text == "@" || text == "*" {
		return values
	}
	if i, err := strconv.Atoi(text); err == nil {
		return element(values, i)
	}
	return []string{unknown}
}

func (f frame) operator(p *syntax.ParamExp, values []string, found bool) []string {
	word, value := f.text(p.Exp.Word), strings.Join(values, " ")
	f.spend(len(value))
	switch p.Exp.Op {
	case syntax.DefaultUnset, syntax.DefaultUnsetOrNull, syntax.AssignUnset, syntax.AssignUnsetOrNull:
		if found && value != "" {
			return values
		}
		if p.Exp.Op == syntax.AssignUnset || p.Exp.Op == syntax.AssignUnsetOrNull {
			f.scope.set(p.Param.Value, word)
		}
		return []string{word}
	case syntax.AlternateUnset, syntax.AlternateUnsetOrNull:
		if value == "" {
			return values
		}
		return []string{word}
	case syntax.ErrorUnset, syntax.ErrorUnsetOrNull:
		return values
	case syntax.RemSmallSuffix, syntax.RemLargeSuffix:
		if word == "/*" && p.Exp.Op == syntax.RemSmallSuffix && strings.Contains(value, "/") {
			return []string{value[:strings.LastIndexByte(value, '/')]}
		}
		if word == ".*" && strings.Contains(value, ".") {
			return []string{value[:strings.LastIndexByte(value, '.')]}
		}
		if !isGlob(word) {
			return []string{strings.TrimSuffix(value, word)}
		}
	case syntax.RemSmallPrefix, syntax.RemLargePrefix:
		if word == "*/" && p.Exp.Op == syntax.RemLargePrefix {
			return []string{value[strings.LastIndexByte(value, '/')+1:]}
		}
		if !isGlob(word) {
			return []string{strings.TrimPrefix(value, word)}
		}
	}
	return []string{derived(value)}
}
