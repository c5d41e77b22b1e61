package live

import (
	"bytes"
	"os"
	"regexp"
	"strings"
	"sync"

	"sdj/cmd/internal/agent"
	"sdj/cmd/internal/runner"
	"sdj/cmd/internal/transcript"
)

// tailBytes bounds the work of a frame, however much an agent prints.
const tailBytes = 64 << 10

// escapes matches colours, cursor moves and titles. Any other control character is spelled out later.
var escapes = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\a\x1b]*(\a|\x1b\\)`)
})

// readStep takes the latest step from the task's transcript, if that has grown.
func (t *task) readStep(path string, mask func(string) string) {
	info, err := os.Stat(path)
	if err != nil || info.Size() == t.read || !t.printing() {
		return
	}
	t.read = info.Size()
	text, _ := transcript.Tail(path, tailBytes) // the step before stays on show
	if step := lastStep(text, t.provider); step != "" {
		t.step = mask(step) // decoding may have revealed a secret
	}
}

// printing reports whether the end of the transcript belongs to the present phase.
func (t *task) printing() bool {
	return t.provider != "" || t.Phase == runner.PhaseSetup || t.Phase == runner.PhaseVerify || t.Phase == runner.PhaseIntegrate
}

func lastStep(text []byte, provider string) (last string) {
	keep := func(steps []string) {
		for _, step := range steps {
			if strings.Contains(step, "\x1b") {
				step = escapes().ReplaceAllString(step, "")
			}
			step = strings.TrimSpace(step)
			step = step[strings.LastIndexByte(step, '\r')+1:] // a progress bar's latest state
			if step != "" && !strings.HasPrefix(step, "SDJ-RESULT:") {
				last = step
			}
		}
	}
	steps := agent.NewSteps(provider)
	for line := range bytes.Lines(text) {
		keep(steps.Read(line))
	}
	keep(steps.End())
	return last
}
