package agent

import (
	"bytes"
	"strings"

	"github.com/tidwall/gjson"
)

// Steps renders the lines of one run's transcript for people. The text is still
// the agent's, so mask it and sanitise it for a terminal.
type Steps struct {
	render   func(s *Steps, kind string, event gjson.Result)
	ready    []string
	fragment []byte // the unfinished line of a message that comes in pieces
}

// NewSteps returns Steps for a provider's output.
func NewSteps(providerName string) *Steps {
	p, _ := builtin(providerName)
	return &Steps{render: p.steps}
}

// Read turns an event into zero or more lines, and leaves anything else as it
// is. The result is valid until the next call.
func (s *Steps) Read(line []byte) []string {
	s.ready = s.ready[:0]
	if s.render == nil || !eachEvent(line, func(kind string, event gjson.Result) { s.render(s, kind, event) }) {
		s.add(string(bytes.TrimRight(line, "\r\n")))
	}
	return s.ready
}

// End returns what is left of a message that broke off.
func (s *Steps) End() []string {
	s.ready = s.ready[:0]
	s.endLine()
	return s.ready
}

func (s *Steps) add(step string) {
	s.endLine()
	s.ready = append(s.ready, step)
}

func (s *Steps) started(model string)  { s.add(strings.TrimSpace("started " + model)) }
func (s *Steps) call(call string)      { s.add("> " + call) }
func (s *Steps) callFailed(why string) { s.add("  error: " + brief(why)) }
func (s *Steps) failed(why string)     { s.add("failed: " + brief(why)) }

func (s *Steps) say(message string) {
	s.sayPiece(strings.TrimSpace(message))
	s.endLine()
}

func (s *Steps) sayPiece(piece string) {
	for part := range strings.Lines(piece) {
		if s.fragment = append(s.fragment, part...); strings.HasSuffix(part, "\n") || len(s.fragment) > maxMessage {
			s.endLine()
		}
	}
}

func (s *Steps) endLine() {
	if len(s.fragment) > 0 {
		s.ready, s.fragment = append(s.ready, string(bytes.TrimRight(s.fragment, "\r\n"))), s.fragment[:0]
	}
}

// eachEvent visits a line that is a JSON object with a type, or a list of such,
// and reports whether it was.
func eachEvent(line []byte, visit func(kind string, event gjson.Result)) (found bool) {
	one := func(_, event gjson.Result) bool {
		if kind := event.Get("type").Str; kind != "" {
			found = true
			visit(kind, event)
		}
		return found
	}
	if bytes.HasPrefix(line, []byte("{")) {
		one(gjson.Result{}, gjson.ParseBytes(line))
	} else if bytes.HasPrefix(line, []byte(`[{"type":"system"`)) { // claude --output-format json --verbose
		gjson.ParseBytes(line).ForEach(one)
	}
	return found
}

// toolCall names a tool and what it was used on.
func toolCall(tool, input gjson.Result) string {
	for _, key := range []string{"command", "file_path", "filePath", "notebook_path", "pattern", "path", "dir_path", "url", "query", "description"} {
		if subject := input.Get(key).Str; subject != "" {
			return brief(tool.Str) + " " + brief(subject)
		}
	}
	return brief(tool.Str)
}

// brief shortens text to the start of its first line.
func brief(text string) string {
	const width = 160
	line, _, more := strings.Cut(strings.TrimSpace(text), "\n")
	if len(line) > width {
		line, more = strings.ToValidUTF8(line[:width], ""), true
	}
	if more {
		return line + " ..."
	}
	return line
}
