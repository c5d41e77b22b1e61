package cli

import (
	"errors"
	"fmt"
	"io"

	"sdj/cmd/internal/config"
	"sdj/cmd/internal/view"
	"sdj/hooks"
	"sdj/hooks/shell"
)

// errDenied ends a guard that has already given its reason.
var errDenied = errors.New("denied")

type guardCmd struct {
	Explain *string `placeholder:"COMMAND" help:"Show the verdict on a shell command, and run nothing."`
}

func (*guardCmd) Help() string {
	return `Agent CLIs call this around each tool call, with a JSON payload on standard input; ` + "`git sdj hooks install`" + ` sets that up. It passes in silence, or denies with exit status 2 and the rule, the reason and another way.

Examples:

	git sdj guard --explain 'git push --force'
	git sdj guard --explain 'rm -rf build' --json`
}

func guard() hooks.Guard {
	return hooks.Guard{Settings: config.LoadGuard, RunLimits: config.LoadRunLimits}
}

func (c *guardCmd) Run(app *App) error {
	if c.Explain != nil {
		return explain(app, *c.Explain)
	}
	reply := guard().Answer(app.Stdin)
	fmt.Fprint(app.Stdout, reply.Stdout)
	fmt.Fprint(app.Stderr, view.Text(reply.Stderr))
	if reply.Denied {
		return errDenied
	}
	return nil
}

type explanation struct {
	Verdict  string      `json:"verdict"`
	Findings []explained `json:"findings"`
}

type explained struct {
	Rule        string `json:"rule"`
	Verdict     string `json:"verdict"`
	Part        string `json:"part"`
	Reason      string `json:"reason"`
	Alternative string `json:"alternative"`
}

func explain(app *App, command string) error {
	app.warnOfGuardFiles(guard().Open("."))
	verdict, findings := shell.Allow, []explained{}
	for _, f := range guard().Explain(command, ".") {
		verdict = max(verdict, f.Verdict)
		findings = append(findings, explained{f.Rule, f.Verdict.String(), f.Part, f.Reason, f.Alternative})
	}
	return output(app, explanation{verdict.String(), findings}, func(w io.Writer, e explanation) {
		fmt.Fprintln(w, e.Verdict)
		for _, f := range e.Findings {
			fmt.Fprint(w, view.Text(fmt.Sprintf("\n%s (%s)\n  in:   %s\n  why:  %s\n  next: %s\n", f.Rule, f.Verdict, view.Clip(view.Line(f.Part), 300), f.Reason, f.Alternative)))
		}
	})
}

func (a *App) warnOfGuardFiles(project *hooks.Project) {
	s := project.Settings()
	for _, name := range []string{s.File, s.RulesFile} {
		for _, problem := range s.Problems[name] {
			a.Warn("%s", problem)
		}
	}
}
