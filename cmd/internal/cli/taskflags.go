package cli

import (
	"strings"

	"sdj/cmd/internal/textfile"
	"sdj/events"
	"sdj/gitcore"
)

// bodyLimitMiB leaves room for UTF-16; the ledger has its own limit.
const bodyLimitMiB = 2

// TaskFlags are the parts of a definition that add and edit share. A nil field
// was not given.
type TaskFlags struct {
	Body        *string  `xor:"body" placeholder:"TEXT" help:"What is to be done, in full."`
	File        *string  `xor:"body" placeholder:"FILE" help:"Read the body from a file, or from standard input with -."`
	Needs       []string `sep:"none" placeholder:"A,B" help:"Tasks that must be done first."`
	Path        []string `sep:"none" placeholder:"GLOB" help:"Where the task may change files. Repeat it for more. Default: anywhere unprotected."`
	Priority    *int     `placeholder:"N" help:"Lower starts first. Default: 2."`
	Estimate    *string  `placeholder:"DURATION" help:"How long it should take. Default: 30m."`
	Mode        *string  `placeholder:"MODE" help:"edit (the default) or review."`
	Capability  []string `sep:"none" placeholder:"A,B" help:"What a member must be able to do."`
	Proficiency *string  `placeholder:"LEVEL" help:"The least a member must have: low, normal (the default), high or expert."`
	Review      *bool    `negatable:"" help:"A second member reviews it before it lands."`
	Approve     *bool    `negatable:"" help:"A human approves it before it lands."`
	Human       *bool    `negatable:"" help:"Never start it automatically."`
	Milestone   *bool    `negatable:"" help:"No agent: a run completes it once its needs are done."`
}

// readBody turns --file into --body, before any lock is taken.
func (f *TaskFlags) readBody(app *App) (err error) {
	var body string
	switch {
	case f.File == nil:
		return nil
	case *f.File == "-":
		body, err = textfile.Read(app.Stdin, "standard input", bodyLimitMiB)
	default:
		body, err = textfile.ReadFile(*f.File, *f.File, bodyLimitMiB)
	}
	if err != nil {
		return gitcore.Invalid("--file: %w", err)
	}
	if body = strings.TrimRight(body, " \t\n"); body == "" {
		return gitcore.Invalid("--file: %s is empty; write the body into it, or give --body '' for none", *f.File)
	}
	f.Body = &body
	return nil
}

func (f *TaskFlags) applyTo(t *events.Task) (err error) {
	override(&t.Body, f.Body)
	override(&t.Priority, f.Priority)
	override(&t.Mode, (*events.Mode)(f.Mode))
	override(&t.Proficiency, (*events.Proficiency)(f.Proficiency))
	override(&t.Review, f.Review)
	override(&t.Approve, f.Approve)
	override(&t.Human, f.Human)
	override(&t.Milestone, f.Milestone)
	if f.Needs != nil {
		t.Needs = splitCommas(f.Needs)
	}
	if f.Capability != nil {
		t.Capabilities = splitCommas(f.Capability)
	}
	if f.Path != nil {
		t.Paths = splitGlobs(f.Path)
	}
	if f.Estimate != nil {
		t.Estimate, err = events.ParseDuration(*f.Estimate)
	}
	return err
}

func override[T any](field, given *T) {
	if given != nil {
		*field = *given
	}
}

func splitCommas(values []string) []string { return strings.Split(strings.Join(values, ","), ",") }

// splitGlobs splits at commas like the other lists, but not inside {a,b} or
// [a,b], nor after a backslash.
func splitGlobs(values []string) (globs []string) {
	for _, value := range values {
		start, depth := 0, 0
		for i := 0; i < len(value); i++ {
			switch value[i] {
			case '\\':
				i++
			case '{', '[':
				depth++
			case '}', ']':
				depth--
			case ',':
				if depth <= 0 {
					globs, start = append(globs, value[start:i]), i+1
				}
			}
		}
		globs = append(globs, value[start:])
	}
	return globs
}
