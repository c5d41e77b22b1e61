package cli

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
)

type helpCmd struct {
	Command string  `arg:"" optional:"" help:"The command to explain."`
	Manual  *string `enum:"man,markdown" placeholder:"FORMAT" help:"Print the whole manual, as man or markdown."`
}

func (*helpCmd) Help() string {
	return `Examples:

	git sdj help run
	git sdj help --manual man | man -l -`
}

func (c *helpCmd) Run(app *App) (err error) {
	if c.Command != "" {
		return dispatch(app, []string{c.Command, "--help"})
	}
	if c.Manual == nil {
		return outputList(app, commands(), listCommands)
	}
	out := bufio.NewWriter(app.Stdout)
	if *c.Manual == "man" {
		err = writeManual(roff{out})
	} else {
		err = writeManual(markdown{out})
	}
	return cmp.Or(err, out.Flush())
}

func listCommands(w io.Writer, all []entry) {
	fmt.Fprintf(w, "Usage: %s\n\n%s\n", synopsis, purpose)
	for _, group := range groups() {
		fmt.Fprintf(w, "\n%s\n", group)
		for _, e := range all {
			if e.Group == group {
				fmt.Fprintf(w, "  %-10s %s\n", e.Name, e.Summary)
			}
		}
	}
	fmt.Fprint(w, "\n`git sdj help COMMAND` explains one, with examples.\n")
}
