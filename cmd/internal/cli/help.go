package cli

import "fmt"

type helpCmd struct {
	Command string `arg:"" optional:"" help:"The command to explain."`
}

func (c *helpCmd) Run(app *App) error {
	if c.Command != "" {
		return dispatch(app, []string{c.Command, "--help"})
	}
	text := "Usage: git sdj COMMAND [--project NAME] [--by NICKNAME] [--json]\n\n" +
		"Works through a graph of tasks with coding agents, and merges what passes your checks.\n"
	for _, group := range groups() {
		text += "\n" + group + "\n"
		for _, e := range commands() {
			if e.group == group {
				text += fmt.Sprintf("  %-10s %s\n", e.name, e.summary)
			}
		}
	}
	_, err := fmt.Fprint(app.Stdout, text, "\n`git sdj help COMMAND` explains one, with examples.\n")
	return err
}
