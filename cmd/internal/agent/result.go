package agent

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"sdj/cmd/internal/textfile"
)

// ResultMarker starts the line with which an agent may end its last message.
const ResultMarker = "SDJ-RESULT:"

// Status is an agent's own account of how its work went.
type Status string

// The statuses.
const (
	Done      Status = "done"
	Unchanged Status = "unchanged"
	Blocked   Status = "blocked"
)

// Verdict is a reviewer's judgement.
type Verdict string

// The verdicts.
const (
	Pass Verdict = "pass"
	Fail Verdict = "fail"
)

// Result is an agent's last message, taken apart. Without a result line only
// Text is set.
type Result struct {
	Status  Status  `json:"status"`
	Summary string  `json:"summary"`
	Handoff string  `json:"handoff"`
	Verdict Verdict `json:"verdict"`
	Text    string  `json:"-"` // the message without the result line
}

// decoration is the Markdown that models put around the line.
const decoration = " \t\r\n`~*"

// ParseResult reads the result line that ends message. One that has more text
// after it was only quoted, and does not count. A malformed one is an error,
// never a success.
func ParseResult(message string) (Result, error) {
	body := strings.TrimRight(message, decoration)
	start, payload := lastResultLine(body)
	if start < 0 {
		return Result{Text: strings.TrimSpace(message)}, nil
	}
	text := strings.TrimSpace(body[:start])
	if fence := strings.LastIndex(text, "```"); strings.Count(text, "```")%2 == 1 && !strings.Contains(text[fence:], "\n") {
		text = strings.TrimSpace(text[:fence])
	}
	result := Result{Text: text}
	err := json.Unmarshal([]byte(payload), &result)
	if err == nil {
		err = result.normalise()
	}
	if err != nil {
		return Result{Text: strings.TrimSpace(message)}, fmt.Errorf("malformed %s line: %w", strings.TrimSuffix(ResultMarker, ":"), err)
	}
	return result, nil
}

// lastResultLine returns where the closing result line starts, or -1, and its
// JSON, which may be spread over several lines.
func lastResultLine(body string) (start int, payload string) {
	start = -1
	offset := 0
	for line := range strings.Lines(body) {
		if bare := strings.TrimLeft(line, decoration); strings.HasPrefix(bare, ResultMarker) {
			start, payload = offset, body[offset+len(line)-len(bare)+len(ResultMarker):]
		}
		offset += len(line)
	}
	payload = strings.TrimPrefix(strings.TrimLeft(payload, decoration), "json")
	if goesOn(payload) {
		return -1, ""
	}
	return start, payload
}

// goesOn reports whether more lines follow the JSON. An object that is broken,
// as by a line break inside a string, counts as ending at the closing brace.
func goesOn(payload string) bool {
	if !strings.Contains(payload, "\n") || json.Valid([]byte(payload)) {
		return false
	}
	startsWhole := json.NewDecoder(strings.NewReader(payload)).Decode(new(json.RawMessage)) == nil
	return startsWhole || !strings.HasSuffix(payload, "}")
}

func (r *Result) normalise() (err error) {
	if r.Status == "" && r.Verdict == "" {
		return errors.New("it has neither a status nor a verdict")
	}
	if r.Status != "" {
		if r.Status, err = textfile.OneOf(string(r.Status), Done, Unchanged, Blocked); err != nil {
			return fmt.Errorf("status: %w", err)
		}
	}
	if r.Verdict != "" {
		if r.Verdict, err = textfile.OneOf(string(r.Verdict), Pass, Fail); err != nil {
			return fmt.Errorf("verdict: %w", err)
		}
	}
	return nil
}
