// Package cli turns a command line into a call, and the call's error into an
// exit status. Each command has a file of its own and a line in commands.go.
package cli

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"sdj/cmd/internal/hint"
	"sdj/cmd/internal/textfile"
	"sdj/cmd/internal/view"
	"sdj/gitcore"
)

// errTasksBlocked ends a run that has already reported its blocked tasks.
var errTasksBlocked = errors.New("the run ended with tasks that need you")

// errInterrupted ends a command that a signal stopped.
var errInterrupted = errors.New("interrupted")

// errHelpShown stops a command whose help was asked for.
var errHelpShown = errors.New("help was shown")

// Main runs one command line and returns its exit status.
func Main(args []string) int {
	app := newApp(os.Stdin, os.Stdout, os.Stderr)
	defer app.close()
	err := dispatch(app, args)
	app.pager.close()
	status := exitStatus(err)
	if status != 0 && !errors.Is(err, errDenied) {
		app.Warn("%v", err)
	}
	if app.sawNoTasks || status == 2 && app.ledger != nil {
		app.nameOtherProjects()
	}
	return status
}

func exitStatus(err error) int {
	switch {
	case err == nil, errors.Is(err, errHelpShown):
		return 0
	case errors.Is(err, errInterrupted):
		return 130
	case errors.Is(err, errTasksBlocked):
		return 4
	case errors.As(err, new(*gitcore.Refusal)):
		return 3
	case errors.Is(err, errDenied), errors.As(err, new(*gitcore.InputError)):
		return 2
	default:
		return 1
	}
}

func dispatch(app *App, args []string) error {
	if slices.Equal(args, []string{"guard"}) { // on the path of every tool call, with no flags to parse
		return new(guardCmd).Run(app)
	}
	if len(args) > 0 && args[0] == suggestCommand {
		return suggest(app, args[1:])
	}
	name, rest := splitCommand(args)
	found, err := findCommand(name)
	if err != nil {
		return err
	}
	cmd := found.make()
	if err := parse(app, found, cmd, rest); err != nil {
		return err
	}
	if pages(name, cmd) {
		app.Page()
	}
	return cmd.Run(app)
}

// splitCommand takes the command's name out from among the shared flags.
func splitCommand(args []string) (name string, rest []string) {
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--project" || arg == "--by":
			i++
		case arg == "--version":
			return "version", slices.Concat(args[:i], args[i+1:])
		case !strings.HasPrefix(arg, "-"):
			return arg, slices.Concat(args[:i], args[i+1:])
		}
	}
	return "help", slices.DeleteFunc(slices.Clone(args), func(arg string) bool { return arg == "-h" || arg == "--help" })
}

func findCommand(name string) (entry, error) {
	var names []string
	for _, e := range commands() {
		if e.Name == name {
			return e, nil
		}
		names = append(names, e.Name)
	}
	return entry{}, gitcore.Invalid("unknown command %q; did you mean %s? `git sdj help` lists them all", name, textfile.Nearest(name, names))
}

// newParser builds the model that parsing, help, the manual and completion share.
func newParser(e entry, cmd command, options ...kong.Option) (*kong.Kong, error) {
	parser, err := kong.New(cmd, append(options,
		kong.Name("git sdj "+e.Name), kong.Description(e.Summary+"."), kong.WithHyphenPrefixedParameters(true))...)
	if err != nil {
		return nil, fmt.Errorf("build the %s command: %w", e.Name, err)
	}
	if detailed, ok := cmd.(kong.HelpProvider); ok {
		parser.Model.Detail = detailed.Help()
	}
	return parser, nil
}

func parse(app *App, e entry, cmd command, args []string) error {
	helped := false
	parser, err := newParser(e, cmd, kong.Embed(&app.Globals), kong.Writers(app.Stdout, app.Stderr), kong.Exit(func(int) { helped = true }))
	if err != nil {
		return err
	}
	switch _, err = parser.Parse(args); {
	case helped:
		return errHelpShown
	case err != nil && strings.HasPrefix(err.Error(), "unknown flag"):
		return gitcore.Invalid("%s; see `git sdj help %s` (put -- before an argument that starts with '-')", strings.TrimSuffix(err.Error(), "?"), e.Name)
	case err != nil:
		return gitcore.Invalid("%v; see `git sdj help %s`", err, e.Name)
	}
	return nil
}

// Warn tells the user something on standard error, masked and safe for a terminal.
func (a *App) Warn(format string, args ...any) {
	fmt.Fprintln(a.Stderr, "git sdj: "+view.Text(hint.Message(a.Project, a.Masker().Mask(fmt.Sprintf(format, args...)))))
}
