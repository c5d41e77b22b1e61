package live

import (
	"bufio"
	"errors"
	"io"
	"os"
	"os/exec"
	"strings"
	"syscall"
	"testing"
	"time"

	"sdj/cmd/internal/runner"
	"sdj/events"
	"sdj/testrepo"
)

// The test binary runs itself as a job, since Ctrl-Z stops the whole process.
func TestCtrlZTakesTheViewAwayUntilTheJobGoesOn(t *testing.T) {
	if os.Args[len(os.Args)-1] == "as-job" {
		displayUntilInputEnds(t)
		return
	}
	job := exec.CommandContext(t.Context(), os.Args[0], "-test.run", t.Name(), "as-job")
	job.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	input, inputErr := job.StdinPipe()
	output, outputErr := job.StdoutPipe()
	if err := errors.Join(inputErr, outputErr, job.Start()); err != nil {
		t.Fatal(err)
	}
	defer time.AfterFunc(time.Minute, func() { _ = job.Process.Kill() }).Stop()
	screen := bufio.NewReader(output)
	await := func(want string) {
		t.Helper()
		for seen := ""; !strings.HasSuffix(seen, want); {
			b, err := screen.ReadByte()
			if err != nil {
				t.Fatalf("no %q in %q", want, seen)
			}
			seen += string(b)
		}
	}

	await(wrapOn)
	_ = job.Process.Signal(syscall.SIGTSTP)
	var status syscall.WaitStatus
	if _, err := syscall.Wait4(job.Process.Pid, &status, syscall.WUNTRACED, nil); err != nil || !status.Stopped() {
		t.Fatalf("not stopped: %v, %v", status, err)
	}
	await("A" + eraseRest)
	_ = job.Process.Signal(syscall.SIGCONT)
	await("api")
	if err := errors.Join(input.Close(), job.Wait()); err != nil {
		t.Error(err)
	}
}

func displayUntilInputEnds(t *testing.T) {
	repo := testrepo.New(t).Open()
	ledger, err := events.Open(repo, "default", events.Options{})
	if err != nil {
		t.Fatal(err)
	}
	display := NewDisplay(os.Stdout, repo, ledger, strings.Clone)
	defer display.Close()
	display.Add(Event{Source: Source{Project: "default"}, Record: Record{Progress: &runner.Progress{Time: time.Now(), Task: "api", Phase: runner.PhaseStart}}})
	_, _ = io.Copy(io.Discard, os.Stdin)
}
