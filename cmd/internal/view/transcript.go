package view

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"time"

	"sdj/cmd/internal/agent"
	"sdj/cmd/internal/transcript"
)

// Transcript prints what a task's agents and checks wrote, as steps.
type Transcript struct {
	Out  io.Writer
	JSON *json.Encoder // if set, takes the steps in place of Out
	Raw  bool          // every line is a step
	Mask func(string) string

	section transcript.Section
	steps   *agent.Steps
}

type transcriptStep struct {
	transcript.Section
	Text string `json:"text"`
}

// Print reads source to its end.
func (t *Transcript) Print(source io.Reader) error {
	t.steps = agent.NewSteps("")
	err := transcript.Read(source, t.read)
	return cmp.Or(err, t.write(t.steps.End()))
}

// read gets a nil line where a section begins.
func (t *Transcript) read(section transcript.Section, line []byte) error {
	if line != nil {
		return t.write(t.steps.Read(line))
	}
	err := t.write(t.steps.End())
	if t.section = section; !t.Raw {
		t.steps = agent.NewSteps(section.Provider)
	}
	if t.JSON == nil {
		heading(t.Out, section)
	}
	return err
}

func (t *Transcript) write(steps []string) (err error) {
	for _, step := range steps {
		if !t.Raw {
			step = Uncoloured(step)
		}
		if step = t.Mask(step); t.JSON != nil { // decoding may have revealed an escaped secret
			err = t.JSON.Encode(transcriptStep{t.section, step})
		} else {
			_, err = io.WriteString(t.Out, Text(step)+"\n")
		}
		if err != nil {
			return err
		}
	}
	return nil
}

func heading(w io.Writer, s transcript.Section) {
	who := s.Command
	if s.Provider != "" {
		who = s.Member
	}
	fmt.Fprintf(w, "--- %s %s, attempt %d: %s\n", s.Time.Local().Format(time.TimeOnly), Line(s.Phase), s.Attempt, Clip(who, 100))
}
