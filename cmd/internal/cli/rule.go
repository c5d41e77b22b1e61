package cli

import (
	"fmt"
	"io"
	"os"
	"strings"

	"sdj/cmd/internal/config"
	"sdj/cmd/internal/view"
	"sdj/gitcore"
)

type ruleCmd struct {
	Action      string   `arg:"" enum:"add" help:"add."`
	ID          string   `arg:"" help:"A short name, which a denial shows."`
	Description string   `required:"" placeholder:"TEXT" help:"Why, and what to do instead. The agent reads this."`
	Command     []string `sep:"none" placeholder:"WORDS" help:"A program, and words among its arguments. Repeatable."`
	Path        []string `sep:"none" placeholder:"GLOB" help:"Files not to be changed. Repeatable."`
	Severity    string   `enum:"error,warning" default:"error" help:"error denies; warning only tells the agent."`
}

func (*ruleCmd) Help() string {
	return `Appends a rule to the rules file (governance/rules.yaml by default). The guard enforces it from the next tool call on.

Examples:

	git sdj rule add no-prod-apply --command 'terraform apply' --description 'Use the pipeline.'
	git sdj rule add generated --path 'api/gen/**' --severity warning --description 'Run make generate.'`
}

func (c *ruleCmd) Run(app *App) error {
	if os.Getenv("SDJ_TASK") != "" {
		return gitcore.Refuse("SEC-002", "an agent run cannot change the rules file; propose the rule in your last message")
	}
	if len(c.Command)+len(c.Path) == 0 {
		return gitcore.Invalid("the rule denies nothing; add --command or --path")
	}
	project := guard().Open(".")
	settings := project.Settings()
	if problems := settings.Problems[settings.File]; len(problems) > 0 { // it may name another rules file
		return gitcore.Invalid("%s", strings.Join(problems, "\n"))
	}
	rule := config.NewRule{ID: strings.TrimSpace(c.ID), Description: c.Description, Severity: c.Severity, Deny: config.Denied{Commands: c.Command, Paths: c.Path}}
	if err := config.AddRule(project.Root, settings.RulesFile, rule); err != nil {
		return err
	}
	return output(app, rule, func(w io.Writer, rule config.NewRule) {
		fmt.Fprintln(w, view.Line("Added "+rule.ID+" to "+settings.RulesFile+"."))
	})
}
