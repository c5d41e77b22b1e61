package shell

import (
	"cmp"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// stmts follows statements in order and gives their output.
func (f frame) stmts(list []*syntax.Stmt) string {
	var out strings.Builder
	for _, s := range list {
		out.WriteString(f.stmt(s))
	}
	return out.String()
}

func (f frame) stmt(s *syntax.Stmt) string {
	if s == nil {
		return ""
	}
	f.enter()
	defer f.leave()
	if s.Background {
		f = f.subshell()
	}
	if _, chain := s.Cmd.(*syntax.BinaryCmd); !chain {
		end := min(int(s.End().Offset()), len(f.source))
		f.part = excerpt(f.source[min(int(s.Pos().Offset()), end):end])
	}
	var targets []redirect
	for _, r := range s.Redirs {
		if target := f.redirect(r); target.path != "" {
			targets = append(targets, target)
		}
	}
	out := f.command(s.Cmd)
	if s.Cmd == nil { // $(<file)
		out = f.stdin
	}
	f.spend(len(out))
	for _, target := range targets {
		if target.appends {
			f.files[target.path] = f.content(target.path) + "\n" + out
		} else {
			f.files[target.path] = out
		}
		out = ""
	}
	return out
}

// redirect is a file that takes standard output.
type redirect struct {
	path    string
	appends bool
}

func (f *frame) redirect(r *syntax.Redirect) redirect {
	if r.Op == syntax.Hdoc || r.Op == syntax.DashHdoc {
		f.stdin = f.heredoc(r)
		return redirect{}
	}
	target := f.text(r.Word)
	switch {
	case r.Op == syntax.WordHdoc:
		f.stdin = target + "\n"
	case r.Op == syntax.RdrIn:
		f.stdin = f.content(target)
	case r.Op == syntax.DplIn, r.Op == syntax.DplOut && strings.Trim(target, "0123456789-") == "":
	default:
		f.change(written, target)
		if r.N == nil || r.N.Value == "1" {
			return redirect{f.abs(target), r.Op == syntax.AppOut || r.Op == syntax.AppAll}
		}
	}
	return redirect{}
}

func (f frame) command(cmd syntax.Command) string {
	switch cmd := cmd.(type) {
	case nil:
	case *syntax.CallExpr:
		return f.callExpr(cmd)
	case *syntax.BinaryCmd:
		return f.chain(cmd)
	case *syntax.Block:
		return f.stmts(cmd.Stmts)
	case *syntax.Subshell:
		return f.subshell().stmts(cmd.Stmts)
	case *syntax.IfClause:
		return f.ifClause(cmd)
	case *syntax.CaseClause:
		return f.caseClause(cmd)
	case *syntax.WhileClause:
		return f.whileClause(cmd)
	case *syntax.ForClause:
		return f.forClause(cmd)
	case *syntax.FuncDecl:
		f.declareFunction(cmd)
	case *syntax.DeclClause:
		f.declare(cmd)
	case *syntax.TimeClause:
		return f.stmt(cmd.Stmt)
	case *syntax.CoprocClause:
		f.subshell().stmt(cmd.Stmt)
	default:
		f.substitutions(cmd)
	}
	return ""
}

func isPipe(b *syntax.BinaryCmd) bool { return b.Op == syntax.Pipe || b.Op == syntax.PipeAll }

// chain follows a pipeline or an and-or list, whose tree is as deep as it is long.
func (f frame) chain(b *syntax.BinaryCmd) string {
	list := []*syntax.Stmt{b.Y}
	first := b.X
	for {
		inner, ok := first.Cmd.(*syntax.BinaryCmd)
		if !ok || isPipe(inner) != isPipe(b) || len(first.Redirs) > 0 {
			break
		}
		list, first = append(list, inner.Y), inner.X
	}
	list = append(list, first)
	slices.Reverse(list)
	if !isPipe(b) {
		exited := f.scope.exited
		out := f.stmts(list)
		f.scope.exited = exited // "|| exit" may not happen
		return out
	}
	for _, s := range list {
		f.stdin = f.subshell().stmt(s)
	}
	return f.stdin
}

func (f frame) ifClause(c *syntax.IfClause) string {
	var arms [][]*syntax.Stmt
	for ; c != nil; c = c.Else {
		f.stmts(c.Cond)
		arms = append(arms, c.Then)
	}
	return f.alternatives(arms)
}

func (f frame) caseClause(c *syntax.CaseClause) string {
	f.text(c.Word)
	var arms [][]*syntax.Stmt
	for _, item := range c.Items {
		f.fields(item.Patterns)
		arms = append(arms, item.Stmts)
	}
	return f.alternatives(arms)
}

// alternatives follows every arm. What they set holds afterwards, or is unknown where they disagree.
func (f frame) alternatives(arms [][]*syntax.Stmt) string {
	var out strings.Builder
	var merged scope
	for _, arm := range arms {
		inner := f.subshell()
		out.WriteString(inner.stmts(arm))
		if inner.scope.exited {
			continue
		}
		for name, v := range inner.scope.vars {
			if other, ok := merged.vars[name]; ok && !slices.Equal(other.values, v.values) {
				v.values = []string{unknown}
			}
			merged.put(name, v)
		}
	}
	for name, v := range merged.vars {
		f.scope.put(name, v)
	}
	return out.String()
}

// whileClause follows the body once for each known line of input, as "while read" would.
func (f frame) whileClause(c *syntax.WhileClause) string {
	var out strings.Builder
	inputs := []string{f.stdin}
	if startsWithRead(c.Cond) {
		inputs = lines(cmp.Or(strings.TrimSpace(f.stdin), unknown))
	}
	for _, f.stdin = range inputs {
		f.stmts(c.Cond)
		out.WriteString(f.stmts(c.Do))
	}
	return out.String()
}

func startsWithRead(list []*syntax.Stmt) bool {
	if len(list) == 0 {
		return false
	}
	cmd := list[0].Cmd
	if b, chained := cmd.(*syntax.BinaryCmd); chained {
		cmd = b.X.Cmd
	}
	first, ok := cmd.(*syntax.CallExpr)
	return ok && len(first.Args) > 0 && first.Args[0].Lit() == "read"
}

func lines(text string) []string {
	return strings.FieldsFunc(text, func(r rune) bool { return r == '\n' })
}

func (f frame) forClause(c *syntax.ForClause) string {
	loop, ok := c.Loop.(*syntax.WordIter)
	if !ok {
		f.substitutions(c.Loop)
		return f.stmts(c.Do)
	}
	items := f.fields(loop.Items)
	if !loop.InPos.IsValid() {
		items, _ = f.lookup("@")
	}
	if len(items) == 0 {
		items = []string{unknown}
	}
	var out strings.Builder
	for _, item := range items {
		f.scope.set(loop.Name.Value, item)
		out.WriteString(f.stmts(c.Do))
	}
	return out.String()
}

// declareFunction also follows the body, since a later line may call it.
func (f frame) declareFunction(d *syntax.FuncDecl) {
	if d.Name == nil { // zsh runs a function without a name at once
		f.stmt(d.Body)
		return
	}
	fn := &function{body: d.Body, source: f.source}
	f.scope.put("function "+d.Name.Value, variable{function: fn})
	f.uncalled = true
	f.subshell().invoke(fn, []string{unknown})
}

func (f frame) invoke(fn *function, args []string) string {
	if fn.running {
		return unknown
	}
	fn.running = true
	outer, _ := f.lookup("@")
	f.scope.set("@", args...)
	f.source = fn.source
	out := f.stmt(fn.body)
	f.scope.set("@", outer...)
	fn.running = false
	return out
}

func (f frame) declare(d *syntax.DeclClause) {
	exports := d.Variant.Value == "export"
	for _, as := range d.Args {
		var name string
		if as.Name != nil {
			name = as.Name.Value
			f.assign(as)
		} else if word := f.text(as.Value); strings.HasPrefix(word, "-") {
			exports = (exports || strings.Contains(word, "x")) && word != "-n"
		} else if before, value, ok := strings.Cut(word, "="); ok {
			name = before
			f.scope.set(name, value)
		}
		if v, ok := f.scope.get(name); ok && exports {
			v.exported = true
			f.scope.put(name, v)
		}
	}
}

func (f frame) assign(as *syntax.Assign) {
	if as.Naked || as.Name == nil {
		return
	}
	name := as.Name.Value
	var values []string
	if as.Append || as.Index != nil {
		old, _ := f.scope.get(name)
		f.spend(16 * len(old.values))
		values = slices.Clone(old.values)
	}
	switch {
	case as.Array != nil:
		for _, elem := range as.Array.Elems {
			values = append(values, f.fields([]*syntax.Word{elem.Value})...)
		}
	case as.Index != nil:
		f.substitutions(as.Index)
		values = append(values, f.text(as.Value))
	default:
		values = []string{strings.Join(values, "") + f.text(as.Value)}
		f.spend(len(values[0]))
	}
	f.scope.set(name, values...)
}

func (f frame) callExpr(e *syntax.CallExpr) string {
	words := f.fields(e.Args)
	if len(words) == 0 {
		for _, as := range e.Assigns {
			f.assign(as)
		}
		return ""
	}
	if len(e.Assigns) > 0 && words[0] != "read" {
		f = f.subshell()
		f.declare(&syntax.DeclClause{Variant: &syntax.Lit{Value: "export"}, Args: e.Assigns})
	}
	if v, _ := f.scope.get("function " + words[0]); v.function != nil && !v.function.running {
		return f.invoke(v.function, words[1:])
	}
	return f.run(words)
}
