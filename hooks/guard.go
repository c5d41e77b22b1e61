// Package hooks answers the hooks of agent CLIs (HOOK-001 to HOOK-007). It runs
// before every tool call, so it starts no git and never opens the ledger.
package hooks

import (
	"cmp"
	"fmt"
	"io"
	"os"
	"slices"

	"sdj/gitcore"
	"sdj/hooks/shell"
)

// Guard judges tool calls. Its functions read the configuration of a checkout,
// and are called only if the call needs them.
type Guard struct {
	Settings  func(checkout string) Settings
	RunLimits func(checkout gitcore.Location) RunLimits
}

func underRunner() bool { return os.Getenv("SDJ_TASK") != "" }

// Answer reads one payload. What cannot be read or judged is denied.
func (g Guard) Answer(payload io.Reader) (reply Reply) {
	var c call
	defer func() {
		if crash := recover(); crash != nil {
			reply = c.reply(unreadable(fmt.Errorf("the guard crashed on it (%v)", crash)))
		}
	}()
	c, err := readCall(payload)
	if err != nil {
		return c.reply(unreadable(err))
	}
	findings, err := g.judge(&c)
	if err != nil && c.moment == beforeTool {
		findings = unreadable(err)
	}
	return c.reply(findings)
}

// Explain judges a command as if claude were about to run it in dir, and changes nothing.
func (g Guard) Explain(command, dir string) []shell.Finding {
	p := g.Open(dir)
	analysis := p.analyze(command, p.cwd)
	edits, err := p.shellEdits(analysis, command)
	if err != nil {
		return unreadable(err)
	}
	return ranked(p.judge(analysis, edits, true))
}

func unreadable(err error) []shell.Finding {
	return []shell.Finding{{
		Rule: "HOOK-001 unreadable-input", Verdict: shell.Deny,
		Reason:      "The hook's payload cannot be checked: " + err.Error() + ".",
		Alternative: "Make the call again, in smaller steps if it is large. To try a command by hand, use `git sdj guard --explain COMMAND`.",
	}}
}

func (g Guard) judge(c *call) ([]shell.Finding, error) {
	switch {
	case c.moment == sessionStart:
		p := g.Open(c.cwd)
		return slices.Concat(p.faultsOf(p.Settings().File), p.faultsOf(p.Settings().RulesFile)), nil
	case c.tool == subagentTool || c.moment == subagentStart || c.moment == subagentStop:
		if underRunner() {
			return nil, nil
		}
		return g.Open(c.cwd).subagent(c), nil
	case c.tool != otherTool && (c.moment == beforeTool || c.moment == afterTool):
		return g.Open(c.cwd).toolCall(c)
	}
	return nil, nil
}

func (p *Project) toolCall(c *call) ([]shell.Finding, error) {
	c.cwd = p.cwd
	analysis, edits, err := p.effects(c)
	if err != nil {
		return nil, err
	}
	p.hideMarker()
	if c.moment == beforeTool {
		return p.judge(analysis, edits, c.canAsk()), nil
	}
	p.openPullRequest(c, analysis)
	findings := p.validateEdited(edits)
	if c.cli != claude && c.cli != codex { // these hear a warning only after the call
		for _, f := range p.judge(analysis, edits, false) {
			if f.Verdict == shell.Warn {
				findings = append(findings, f)
			}
		}
	}
	return findings, nil
}

func (p *Project) effects(c *call) (shell.Analysis, []edit, error) {
	if c.tool != shellTool {
		edits, err := c.edits()
		return shell.Analysis{}, edits, cmp.Or(err, checkSize(edits))
	}
	command, err := c.command()
	if err != nil {
		return shell.Analysis{}, nil, err
	}
	analysis := p.analyze(command, c.commandDir())
	edits, err := p.shellEdits(analysis, command)
	return analysis, edits, err
}

func (p *Project) judge(analysis shell.Analysis, edits []edit, canAsk bool) []shell.Finding {
	return slices.Concat(analysis.Findings, userDecisions(analysis.Commands), p.judgeEdits(edits, canAsk))
}
