package hooks

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"sdj/hooks/shell"
)

const maxProblems = 20

func (p *Project) ruleFinding(rule Rule) shell.Finding {
	return shell.Finding{
		Rule: rule.ID, Verdict: rule.Verdict,
		Reason:      cmp.Or(rule.Description, "This project forbids it.") + " (HOOK-006, " + p.Settings().RulesFile + ")",
		Alternative: "Follow the rule, or ask the user if it should not apply here.",
	}
}

func (p *Project) commandRules() (rules []shell.UserRule) {
	for _, rule := range p.Settings().Rules {
		f := p.ruleFinding(rule)
		for _, words := range rule.Commands {
			rules = append(rules, shell.UserRule{
				ID: f.Rule, Reason: f.Reason, Alternative: f.Alternative, Verdict: f.Verdict, Program: path.Base(words[0]), Words: words[1:],
			})
		}
	}
	return rules
}

// validateEdited warns of faults in a configuration file that the call has changed (HOOK-006).
func (p *Project) validateEdited(edits []edit) (findings []shell.Finding) {
	s := p.Settings()
	for _, name := range []string{s.File, s.RulesFile} {
		if len(s.Problems[name]) == 0 {
			continue
		}
		file := fileZone(p.path(name))
		if slices.ContainsFunc(edits, func(e edit) bool { e.locate(); return file.touchedBy(e) }) {
			findings = append(findings, p.faultsOf(name)...)
		}
	}
	return findings
}

func (p *Project) faultsOf(name string) []shell.Finding {
	problems := p.Settings().Problems[name]
	if len(problems) == 0 {
		return nil
	}
	if len(problems) > maxProblems {
		problems = append(problems[:maxProblems:maxProblems], "and more")
	}
	return []shell.Finding{{
		Rule: "HOOK-006 invalid-file", Verdict: shell.Warn,
		Reason:      name + " is not valid:\n  " + strings.Join(problems, "\n  "),
		Alternative: "Correct the file. Until then, what cannot be read in it is not enforced; the built-in rules are.",
	}}
}
