package runner

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"time"

	"sdj/cmd/internal/hint"
	"sdj/events"
	"sdj/protect/confine"
)

const notifyTimeout = 30 * time.Second

// Notification is what the notify command gets on standard input.
type Notification struct {
	Event   string `json:"event"` // needs_human or run_ended
	Project string `json:"project"`
	Run     string `json:"run"`
	Text    string `json:"text"` // one line for a person

	Task  string        `json:"task,omitempty"`
	Title string        `json:"title,omitempty"`
	Block *events.Block `json:"block,omitempty"`
	Next  string        `json:"next,omitempty"`

	Summary *Summary `json:"summary,omitempty"`
}

func (j *job) notifyBlocked(block events.Block) {
	if block.ResumeAt != nil {
		return // it goes on by itself
	}
	block.Detail = j.masker.Mask(block.Detail)
	j.notify(Notification{
		Event: "needs_human", Text: fmt.Sprintf("%s is blocked: %s", j.task.ID, block.Reason),
		Task: j.task.ID, Title: j.task.Title, Block: &block, Next: hint.Command(j.project, NextStep(j.task.ID, block)),
	})
}

func (s *schedule) notifyEnd(interrupted bool) {
	how := "ended"
	if interrupted {
		how = "was interrupted"
	} else if len(s.faults) > 0 {
		how = "failed"
	}
	s.notifying.Wait() // so that this one comes last
	s.notify(Notification{
		Event: "run_ended", Summary: &s.summary,
		Text: fmt.Sprintf("The run %s: %d done, %d blocked, %d todo", how, len(s.summary.Done), len(s.summary.Blocked), s.summary.Todo),
	})
	s.notifying.Wait()
}

// notify runs the user's own command, unconfined and in their checkout. It
// holds up no task, and its failure fails nothing.
func (r *Runner) notify(n Notification) {
	if len(r.Config.Notify) == 0 {
		return
	}
	n.Project, n.Run = r.project, r.id
	payload, _ := json.Marshal(n) // plain data always encodes
	r.notifying.Go(func() {
		r.notifyTurn.Lock()
		defer r.notifyTurn.Unlock()
		ctx, cancel := context.WithTimeout(context.Background(), notifyTimeout)
		defer cancel()
		var output tail
		exit, err := confine.Run(ctx, confine.Command{
			Argv: r.Config.Notify, Dir: r.Config.Root, Env: slices.Concat(r.environ, []string{"SDJ_PROJECT=" + r.project}),
			Stdin: bytes.NewReader(append(payload, '\n')), Stdout: &output, Stderr: &output,
		})
		if err == nil && exit != 0 {
			err = fmt.Errorf("exit status %d: %s", exit, firstLine(output.String()))
		}
		if err != nil {
			r.notice("the notify command failed: %v", err)
		}
	})
}
