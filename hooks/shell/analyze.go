package shell

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
)

// MaxSize is the length of the longest command line.
const MaxSize = 8 << 20

// The other limits. Work is counted, never timed.
const (
	maxDepth      = 100
	maxWork       = 96 << 20 // bytes handled, with stepCost for each word and command
	stepCost      = 64
	maxBraces     = 256
	maxBraceWords = 4096
	maxPart       = 240
)

// refusal ends the analysis by panic, from any depth.
type refusal struct{ rule, why string }

type analyzer struct {
	ctx      Context
	result   Analysis
	seen     map[Finding]bool
	files    map[string]string // what the line has put into files, by path
	branches map[string]string // what it has checked out and fetched, by repository
	links    map[string]string // where paths lead
	depth    int
	work     int
	serial   int // numbers the names made up for pipes and temporary files
}

// Analyze classifies a command line. What it cannot read, it denies.
func Analyze(command string, ctx Context) (result Analysis) {
	a := &analyzer{ctx: ctx, seen: map[Finding]bool{}, files: map[string]string{}, branches: map[string]string{}, links: map[string]string{}}
	defer func() {
		if r := recover(); r != nil {
			a.refuse(r, excerpt(command))
		}
		slices.SortStableFunc(a.result.Findings, func(x, y Finding) int { return cmp.Compare(y.Verdict, x.Verdict) })
		result = a.result
	}()
	if len(command) > MaxSize {
		panic(refusal{ruleTooComplex, fmt.Sprintf("it is longer than %d MiB", MaxSize>>20)})
	}
	top := frame{analyzer: a, scope: &scope{}, stdin: unknown}
	top.scope.set("PWD", cmp.Or(ctx.Cwd, unknown))
	top.zsh = path.Base(top.variable("SHELL")) == "zsh"
	top.script(command)
	if top.lefthookOff() { // the export would outlive this line
		top.part = excerpt(command)
		top.report(ruleSkipHooks)
	}
	return a.result
}

func (a *analyzer) refuse(cause any, part string) {
	r, ok := cause.(refusal)
	if !ok {
		r = refusal{ruleUnreadable, fmt.Sprint("the analysis crashed: ", cause)}
	}
	finding := newFinding(r.rule, part)
	finding.Reason += ": " + excerpt(r.why)
	a.add(finding)
}

func (a *analyzer) add(f Finding) {
	if !a.seen[f] {
		a.seen[f] = true
		a.result.Findings = append(a.result.Findings, f)
	}
}

func (a *analyzer) spend(bytes int) {
	if a.work += bytes + stepCost; a.work > maxWork {
		panic(refusal{ruleTooComplex, "it expands to too many words and commands"})
	}
}

func (a *analyzer) enter() {
	a.spend(0)
	if a.depth++; a.depth > maxDepth {
		panic(refusal{ruleTooComplex, fmt.Sprintf("it nests deeper than %d levels", maxDepth)})
	}
}

func (a *analyzer) leave() { a.depth-- }

func excerpt(text string) string {
	if len(text) > maxPart {
		text = strings.ToValidUTF8(text[:maxPart], "") + "…"
	}
	return starred(strings.TrimRight(text, "; \n"))
}

func (c call) record() {
	command := Command{Program: c.program, Args: make([]string, len(c.args)), Part: c.part}
	for i, arg := range c.args {
		command.Args[i] = starred(arg)
	}
	if dir := c.cwd(); known(dir) {
		command.Dir = dir
	}
	c.result.Commands = append(c.result.Commands, command)
}

func (c call) checkUserRules() {
	for _, rule := range c.ctx.UserRules {
		if path.Base(rule.Program) == c.program && !slices.ContainsFunc(rule.Words, c.lacks) {
			c.add(Finding{rule.ID, rule.Reason, rule.Alternative, cmp.Or(rule.Verdict, Deny), c.part})
		}
	}
}

// lacks takes --name=value for each of its halves, too.
func (c call) lacks(word string) bool {
	return !slices.ContainsFunc(c.args, func(arg string) bool {
		name, value, _ := strings.Cut(arg, "=")
		return arg == word || strings.HasPrefix(arg, "-") && (name == word || value == word)
	})
}
