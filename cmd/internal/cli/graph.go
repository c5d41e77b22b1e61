package cli

import (
	"cmp"

	"sdj/cmd/internal/textfile"
	"sdj/cmd/internal/view"
	"sdj/events"
	"sdj/gitcore"
)

type graphCmd struct {
	Format  string `xor:"format" placeholder:"FORMAT" help:"tree (the default), mermaid or dot."`
	Mermaid bool   `xor:"format" help:"Short for --format mermaid."`
	Dot     bool   `xor:"format" help:"Short for --format dot."`
}

func (*graphCmd) Help() string {
	return `Each task stands below, or after, what it needs. The critical path is the longest chain of unfinished work.

Examples:

	git sdj graph
	git sdj graph --dot | dot -Tsvg >tasks.svg`
}

func (c *graphCmd) Run(app *App) error {
	format, err := textfile.OneOf(cmp.Or(c.Format, "tree"), "tree", "mermaid", "dot")
	if err != nil {
		return gitcore.Invalid("--format: %w", err)
	}
	if app.JSON && *c != (graphCmd{}) {
		return gitcore.Invalid("--json is a format of its own; give it without --format, --mermaid or --dot")
	}
	write := inProject(app, view.Tree)
	switch {
	case c.Mermaid || format == "mermaid":
		write = view.Mermaid
	case c.Dot || format == "dot":
		write = view.DOT
	}
	return query(app, func(s *events.State) (view.Graph, error) { return view.NewGraph(s.Ordered()), nil }, write)
}
