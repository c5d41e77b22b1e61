package shell

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// The library's own expansion needs real values, and has no room for unknown ones.

// splitter gathers the fields of words.
type splitter struct {
	fields  []string
	current strings.Builder
	started bool
	whole   bool // no splitting, as in an assignment
}

func (s *splitter) quoted(text string) {
	s.current.WriteString(text)
	s.started = true
}

func (s *splitter) unquoted(text string) {
	for !s.whole {
		i := strings.IndexAny(text, " \t\n")
		if i < 0 {
			break
		}
		if i > 0 {
			s.quoted(text[:i])
		}
		s.end()
		text = text[i+1:]
	}
	if text != "" {
		s.quoted(text)
	}
}

func (s *splitter) end() {
	if s.started {
		s.fields = append(s.fields, s.current.String())
	}
	s.current.Reset()
	s.started = false
}

// fields expands words into arguments. Globs stay as they are.
func (f frame) fields(words []*syntax.Word) []string {
	var s splitter
	for _, word := range words {
		if word == nil {
			continue
		}
		for _, parts := range f.braces(word) {
			before := len(s.fields)
			f.expand(&s, parts)
			s.end()
			if added := len(s.fields) - before; added > 1 {
				f.spend(stepCost * added)
			}
		}
	}
	return s.fields
}

// text expands a word without splitting it.
func (f frame) text(word *syntax.Word) string {
	if word == nil {
		return ""
	}
	s := splitter{whole: true}
	f.expand(&s, word.Parts)
	s.end()
	return strings.Join(s.fields, " ")
}

func (f frame) expand(s *splitter, parts []syntax.WordPart) {
	for i, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			f.spend(len(part.Value))
			text := Unescape(part.Value, "")
			if i == 0 && strings.HasPrefix(part.Value, "~") {
				text = f.tilde(text)
			}
			if text != "" {
				s.quoted(text)
			}
		case *syntax.SglQuoted:
			f.spend(len(part.Value))
			if part.Dollar {
				s.quoted(backslashes(part.Value))
			} else {
				s.quoted(part.Value)
			}
		case *syntax.DblQuoted:
			f.expandQuoted(s, part.Parts, EscapableInQuotes)
		default:
			s.unquoted(strings.Join(f.substitute(part), " "))
		}
	}
}

func (f frame) expandQuoted(s *splitter, parts []syntax.WordPart, escapable string) {
	if len(parts) == 0 {
		s.quoted("")
	}
	for _, part := range parts {
		if lit, ok := part.(*syntax.Lit); ok {
			f.spend(len(lit.Value))
			s.quoted(Unescape(lit.Value, escapable))
			continue
		}
		for i, value := range f.substitute(part) {
			if i > 0 {
				s.end()
			}
			s.quoted(value)
		}
	}
}

func (f frame) heredoc(r *syntax.Redirect) string {
	if r.Hdoc == nil {
		return ""
	}
	if delimiter := r.Word.Lit(); delimiter == "" || strings.Contains(delimiter, `\`) {
		body := r.Hdoc.Lit()
		f.spend(len(body))
		return body
	}
	var s splitter
	f.expandQuoted(&s, r.Hdoc.Parts, "$`\\")
	s.end()
	return strings.Join(s.fields, " ")
}

// EscapableInQuotes are the characters that take a backslash between double quotes.
const EscapableInQuotes = "$`\"\\"

// Unescape drops the backslash before the escapable characters, or before all if there are none.
func Unescape(text, escapable string) string {
	if !strings.Contains(text, `\`) {
		return text
	}
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (escapable == "" || strings.IndexByte(escapable, text[i+1]) >= 0) {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}

// backslashes reads escapes such as \n, as $'…' and printf do.
func backslashes(text string) string {
	var out strings.Builder
	for text != "" {
		r, _, rest, err := strconv.UnquoteChar(text, '\'')
		if err != nil {
			r, rest = rune(text[0]), text[1:]
		}
		out.WriteRune(cmp.Or(r, '\n')) // NUL separates names, as a line break does
		text = rest
	}
	return out.String()
}

func (f frame) tilde(text string) string {
	user, _, _ := strings.Cut(text[1:], "/")
	rest := text[1+len(user):]
	switch {
	case user == "", strings.HasSuffix(f.ctx.Home, "/"+user):
		return f.variable("HOME") + rest
	case user == "+":
		return f.cwd() + rest
	case user == "-":
		return f.variable("OLDPWD") + rest
	}
	return "/home/" + user + rest
}

func (f frame) substitute(part syntax.WordPart) []string {
	f.enter()
	defer f.leave()
	switch part := part.(type) {
	case *syntax.ParamExp:
		values := f.parameter(part)
		for _, value := range values {
			f.spend(len(value))
		}
		return values
	case *syntax.CmdSubst:
		return []string{strings.TrimRight(f.subshell().stmts(part.Stmts), "\n")}
	case *syntax.ProcSubst:
		f.serial++
		name := "/dev/fd/6" + strconv.Itoa(f.serial)
		f.files[name] = f.subshell().stmts(part.Stmts)
		return []string{name}
	case *syntax.ExtGlob:
		return []string{someNames}
	}
	f.substitutions(part)
	return []string{"0" + unknown} // arithmetic
}

// substitutions follows the commands inside a test or arithmetic.
func (f frame) substitutions(node syntax.Node) {
	depth := 0
	syntax.Walk(node, func(n syntax.Node) bool {
		switch n := n.(type) {
		case nil:
			depth--
			return true
		case *syntax.Word:
			f.text(n)
			return false
		}
		if depth++; depth > maxParserStack {
			panic(parserTooDeep())
		}
		return true
	})
}

// braces gives the words that brace expansion makes of one.
func (f frame) braces(word *syntax.Word) [][]syntax.WordPart {
	count := 0
	for _, part := range word.Parts {
		if lit, ok := part.(*syntax.Lit); ok {
			count += strings.Count(lit.Value, "{")
		}
	}
	if count > maxBraces {
		panic(refusal{ruleTooComplex, fmt.Sprintf("a word has more than %d braces", maxBraces)})
	}
	if count == 0 {
		return [][]syntax.WordPart{word.Parts}
	}
	split := &syntax.Word{Parts: word.Parts} // a loop meets the original again
	syntax.SplitBraces(split)
	return f.product(split.Parts)
}

func (f frame) product(parts []syntax.WordPart) [][]syntax.WordPart {
	words := [][]syntax.WordPart{nil}
	for _, part := range parts {
		brace, ok := part.(*syntax.BraceExp)
		if !ok {
			if lit, ok := part.(*syntax.Lit); ok && lit.Value == "" {
				continue
			}
			for i := range words {
				f.spend(0)
				words[i] = append(words[i], part)
			}
			continue
		}
		elems := brace.Elems
		if brace.Sequence { // its two ends stand for the rest
			elems = elems[:2]
		}
		var longer [][]syntax.WordPart
		for _, elem := range elems {
			for _, tail := range f.product(elem.Parts) {
				for _, head := range words {
					f.spend(16 * (len(head) + len(tail)))
					longer = append(longer, slices.Concat(head, tail))
				}
				if len(longer) > maxBraceWords {
					panic(refusal{ruleTooComplex, fmt.Sprintf("braces expand to more than %d words", maxBraceWords)})
				}
			}
		}
		words = longer
	}
	return words
}
