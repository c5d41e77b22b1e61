package mockmodel

import (
	"encoding/json"
	"regexp"
	"strings"
	"time"
)

// Step is one turn of the model: a tool call, a text or a failure.
type Step struct {
	text    string
	tool    string
	input   string // a JSON object, unless raw
	raw     bool
	failure *failure
}

// Args are a tool's arguments.
type Args map[string]string

// WorkDir, in a tool's arguments, stands for the directory that the CLI says it works in.
const WorkDir = "{workdir}"

// Say ends the conversation with a text.
func Say(text string) Step { return Step{text: text} }

// Call uses one of the CLI's tools.
func Call(tool string, args Args) Step { return Step{tool: tool, input: encode(args)} }

// CallJSON is Call for arguments that are not all text.
func CallJSON(tool, input string) Step { return Step{tool: tool, input: input} }

// CallRaw uses a tool whose input is free text, which only the Responses API has.
func CallRaw(tool, input string) Step { return Step{tool: tool, input: input, raw: true} }

// OutOfCredit fails as an account does whose credit or daily quota is spent.
func OutOfCredit() Step { return Step{failure: &failure{}} }

// LimitedUntil fails as a subscription does whose allowance returns at reset.
func LimitedUntil(reset time.Time) Step { return Step{failure: &failure{reset: reset}} }

type failure struct {
	reset time.Time // zero when waiting will not help
}

func (f failure) secondsLeft() int { return int(time.Until(f.reset).Round(time.Second).Seconds()) }

// in fills in WorkDir from the system prompt of a request.
func (s Step) in(request string) Step {
	if found := regexp.MustCompile(`(?i)working directory: (/[^"\\]+)`).FindStringSubmatch(request); found != nil {
		s.input = strings.ReplaceAll(s.input, WorkDir, strings.TrimSpace(found[1]))
	}
	return s
}

// object is a JSON object of a wire format. They are only ever written.
type object map[string]any

func encode(value any) string {
	data, err := json.Marshal(value)
	if err != nil {
		panic(err)
	}
	return string(data)
}
