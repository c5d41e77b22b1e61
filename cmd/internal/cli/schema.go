package cli

import "sdj/cmd/internal/schema"

type schemaCmd struct {
	File string `arg:"" enum:"agent-members,exec-defaults,guard,rules,tasks" help:"agent-members, exec-defaults, guard, rules or tasks."`
}

func (*schemaCmd) Help() string {
	return `An editor can check and complete the file with it.

Example:

	git sdj schema exec-defaults > .specdojo/exec-defaults.schema.json`
}

func (c *schemaCmd) Run(app *App) error {
	app.JSON = true
	return output(app, schema.Of(c.File), nil)
}
