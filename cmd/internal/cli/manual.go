package cli

import (
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

const (
	synopsis = "git sdj COMMAND [--project NAME] [--by NICKNAME] [--json]"
	purpose  = "Works through a graph of tasks with coding agents, and merges what passes your checks."
	statuses = "0 done; 1 failure; 2 bad usage, input or configuration, or a denial by the guard; " +
		"3 refused by a rule; 4 a run ended with blocked tasks; 130 interrupted."
)

// option is an argument or a flag, as the manual lists it.
type option struct{ name, help string }

// markup is a format that the manual can be written in.
type markup interface {
	start()
	section(title string)
	command(name string)
	paragraph(text string)
	code(lines string)
	options([]option)
}

// writeManual describes every command from the model that parses it.
func writeManual(m markup) error {
	m.start()
	m.section("Synopsis")
	m.code(synopsis)
	m.section("Description")
	m.paragraph(purpose)
	shared, err := kong.New(new(Globals), kong.NoDefaultHelp())
	if err != nil {
		return err
	}
	m.options(optionsOf(shared.Model.Node))
	for _, group := range groups() {
		m.section(group)
		for _, e := range commands() {
			if e.Group != group {
				continue
			}
			if err := writeCommand(m, e); err != nil {
				return err
			}
		}
	}
	m.section("Exit status")
	m.paragraph(statuses)
	return nil
}

func writeCommand(m markup, e entry) error {
	parser, err := newParser(e, e.make(), kong.NoDefaultHelp())
	if err != nil {
		return err
	}
	m.command(e.Name)
	m.paragraph(e.Summary + ".")
	m.code("git sdj " + e.Name + strings.TrimRight(" "+strings.TrimSpace(parser.Model.Summary()), " "))
	if options := optionsOf(parser.Model.Node); len(options) > 0 {
		m.options(options)
	}
	for block := range strings.SplitSeq(parser.Model.Detail, "\n\n") {
		if lines, indented := strings.CutPrefix(block, "\t"); indented {
			m.code(strings.ReplaceAll(lines, "\n\t", "\n"))
		} else {
			m.paragraph(block)
		}
	}
	return nil
}

func optionsOf(node *kong.Node) (options []option) {
	for _, arg := range node.Positional {
		options = append(options, option{arg.ShortSummary(), arg.Help})
	}
	for _, flag := range visibleFlags(node) {
		name := flag.String()
		if flag.Tag.Negatable != "" {
			name = "--[no-]" + flag.Name
		}
		options = append(options, option{name, flag.Help})
	}
	return options
}

func visibleFlags(node *kong.Node) []*kong.Flag {
	return slices.DeleteFunc(slices.Clone(node.Flags), func(f *kong.Flag) bool { return f.Hidden })
}

type markdown struct{ io.Writer }

func (m markdown) start() {
	fmt.Fprint(m, "# Commands\n\n<!-- Generated from the program by `make docs`. -->\n")
}
func (m markdown) section(title string)  { fmt.Fprintf(m, "\n## %s\n", title) }
func (m markdown) command(name string)   { fmt.Fprintf(m, "\n### %s\n", name) }
func (m markdown) paragraph(text string) { fmt.Fprintf(m, "\n%s\n", text) }
func (m markdown) code(lines string)     { fmt.Fprintf(m, "\n```\n%s\n```\n", lines) }

func (m markdown) options(options []option) {
	cell := strings.NewReplacer("|", `\|`).Replace
	fmt.Fprint(m, "\n| option | meaning |\n|---|---|\n")
	for _, o := range options {
		fmt.Fprintf(m, "| `%s` | %s |\n", cell(o.name), cell(o.help))
	}
}

type roff struct{ io.Writer }

// roffText keeps text from being read as a request, or typeset so that it cannot be pasted.
func roffText(text string) string {
	return `\&` + strings.NewReplacer(`\`, `\e`, "-", `\-`, "'", `\(aq`, "`", `\(ga`, "~", `\(ti`, "^", `\(ha`, "\n", "\n\\&").Replace(text)
}

func (r roff) start() {
	fmt.Fprintf(r, ".TH GIT\\-SDJ 1 \"\" \"git sdj %s\"\n.nh\n.ad l\n.SH NAME\ngit\\-sdj \\- run coding agents on a graph of tasks\n", buildVersion())
}
func (r roff) section(title string)  { fmt.Fprintf(r, ".SH %s\n", strings.ToUpper(title)) }
func (r roff) command(name string)   { fmt.Fprintf(r, ".SS %s\n", name) }
func (r roff) paragraph(text string) { fmt.Fprintf(r, ".PP\n%s\n", roffText(text)) }
func (r roff) code(lines string) {
	fmt.Fprintf(r, ".PP\n.RS 4\n.nf\n%s\n.fi\n.RE\n", roffText(lines))
}

func (r roff) options(options []option) {
	for _, o := range options {
		fmt.Fprintf(r, ".TP\n\\fB%s\\fR\n%s\n", roffText(o.name), roffText(o.help))
	}
}
