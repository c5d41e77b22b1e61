package agent

import (
	"bytes"
	"strings"

	"github.com/tidwall/gjson"
)

// Steps renders one line of a transcript for people: an event as zero or more
// lines, anything else as it is. The text is still the agent's, so sanitise it
// for a terminal.
func Steps(providerName string, line []byte) []string {
	if p, found := builtin(providerName); found {
		if steps, ok := p.steps(line); ok {
			return steps
		}
	}
	return []string{string(bytes.TrimRight(line, "\r\n"))}
}

// parseEvent reads a line that is a JSON object with a type.
func parseEvent(line []byte) (event gjson.Result, kind string) {
	if !bytes.HasPrefix(line, []byte("{")) {
		return event, ""
	}
	event = gjson.ParseBytes(line)
	return event, event.Get("type").Str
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
