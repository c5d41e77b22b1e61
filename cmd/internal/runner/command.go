package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"sdj/cmd/internal/agent"
	"sdj/cmd/internal/config"
	"sdj/cmd/internal/sandbox"
	"sdj/cmd/internal/transcript"
	"sdj/events"
	"sdj/gitcore"
	"sdj/protect"
	"sdj/protect/confine"
	"sdj/worktree"
)

// caller is the task on whose behalf a process runs.
type caller struct {
	*Runner
	task    string
	member  string
	attempt int
	hold    []*os.File
}

func (j *job) caller() caller {
	return caller{Runner: j.Runner, task: j.task.ID, member: j.member.Nickname, attempt: max(j.attempt, 1), hold: []*os.File{j.processes}}
}

// process is an agent, or a setup, verify or commit command.
type process struct {
	phase          Phase
	site           worktree.Site
	argv           config.Command
	env            []string
	stdin          string
	provider       string
	temp           *os.File // its private directory, if it has one already
	ownSandbox     bool
	over           <-chan struct{} // closed when it has nothing more to say
	stdout, stderr io.Writer       // beside the transcript
}

// errDeadline is a process that outlived the configured timeout.
var errDeadline = errors.New("deadline reached")

// execute is the one place that starts code we do not control. It returns once
// all that the process started is gone and the shared Git state has been compared.
func (c caller) execute(ctx context.Context, p process) (exit int, err error) {
	log, err := transcript.Append(c.Repo, transcript.Name(c.project, c.task), transcript.Section{
		Time: time.Now().UTC(), Attempt: c.attempt, Phase: string(p.phase), Member: c.member, Provider: p.provider,
		Command: c.masker.Mask(p.argv.String()),
	})
	if err != nil {
		return 0, fmt.Errorf("write the transcript: %w", err)
	}
	defer log.Close()
	var denied sandbox.Denial
	stdout, stderr := c.masker.Writer(io.MultiWriter(log, p.stdout, &denied)), c.masker.Writer(io.MultiWriter(log, p.stderr, &denied))
	command := confine.Command{Argv: p.argv, Dir: p.site.Dir, Env: c.environment(p), Stdout: stdout, Stderr: stderr, Hold: c.hold}
	if p.stdin != "" {
		command.Stdin = strings.NewReader(p.stdin)
	}

	var needs agent.Needs
	if !p.ownSandbox {
		needs = c.sandbox.Needs(p.provider, c.Config.Timeout.Duration)
	}
	release, err := c.sandbox.Enclose(sandbox.Process{Site: p.site, Needs: needs, Temp: p.temp, Own: p.ownSandbox}, &command)
	if err != nil {
		return 0, err
	}
	defer release()
	command.Env = lastWins(command.Env)
	compare, err := c.snapshot(p, needs)
	if err != nil {
		return 0, err
	}

	limited, cancel := context.WithTimeoutCause(ctx, c.Config.Timeout.Duration, errDeadline)
	defer cancel()
	exit, err = runUntil(limited, p.over, command)
	if _, refused := errors.AsType[*gitcore.Refusal](err); err != nil && !refused && limited.Err() != nil {
		err = context.Cause(limited)
	}
	if flushErr := errors.Join(stdout.Close(), stderr.Close()); flushErr != nil {
		err = fmt.Errorf("write the transcript: %w", flushErr)
	}
	if command.Sandbox != nil || p.ownSandbox {
		c.noteDenial(p, exit, &denied)
	}
	if changed := compare(); changed != nil {
		return exit, changed
	}
	return exit, err
}

// runUntil stops a command once over is closed, which is no error.
func runUntil(ctx context.Context, over <-chan struct{}, command confine.Command) (exit int, err error) {
	running, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		select {
		case <-over:
			stop()
		case <-running.Done():
		}
	}()
	exit, err = confine.Run(running, command)
	if errors.Is(err, context.Canceled) && ctx.Err() == nil {
		err = nil
	}
	return exit, err
}

// snapshot notes what is compared around one process, beside the run's own baseline (GIT-004).
func (r *Runner) snapshot(p process, needs agent.Needs) (compare func() error, err error) {
	own, ownErr := r.watch.Worktree(p.site.Dir, p.site.Shadow)
	cli, cliErr := r.watch.Files(p.provider+"'s user-level settings", needs.Compared, needs.Meaning)
	pointer := gitPointer(p.site)
	return func() error {
		err := cmp.Or(r.compareShared(), r.compare(own), r.compare(cli))
		// Leaving the shadow puts the pointer back, so no later comparison would see this.
		if err == nil && p.site.Shadow != "" && gitPointer(p.site) != pointer {
			return stop(events.BlockGitState, "GIT-004: the worktree's .git pointer was changed in the %s phase", p.phase)
		}
		return err
	}, errors.Join(ownErr, cliErr)
}

func gitPointer(site worktree.Site) string {
	pointer, _ := os.ReadFile(filepath.Join(site.Dir, ".git")) // unreadable counts as changed
	return string(pointer)
}

func (c caller) environment(p process) []string {
	return slices.Concat(c.environ, []string{
		"SDJ_PROJECT=" + c.project, "SDJ_TASK=" + c.task, "SDJ_MEMBER=" + c.member,
		"SDJ_ATTEMPT=" + strconv.Itoa(c.attempt), "SDJ_PHASE=" + string(p.phase), "SDJ_WORKTREE=" + p.site.Dir,
	}, p.env)
}

// lastWins keeps one entry of each name, since programs differ on which of two counts.
func lastWins(entries []string) (env []string) {
	seen := map[string]bool{}
	for _, entry := range slices.Backward(entries) {
		if name, _, _ := strings.Cut(entry, "="); !seen[name] {
			seen[name], env = true, append(env, entry)
		}
	}
	return env
}

// compareShared stops the whole run if the Git configuration or hooks have changed (GIT-004).
func (r *Runner) compareShared() error { return r.compare(r.watch) }

func (r *Runner) compare(watch *protect.Watch) error {
	difference, err := watch.Check()
	if err != nil || difference == nil {
		return err
	}
	failure := stop(events.BlockGitState, "GIT-004: %s changed while this task ran: %s",
		difference.Subject, strings.Join(difference.Changes, "; "))
	r.changedOnce.Do(func() { r.notice("GIT-004: stopping the run. %s", difference) })
	r.halt(failure)
	return failure
}

// check runs one command. If that fails, the error is a *setback with its output.
func (c caller) check(ctx context.Context, p process) (events.Check, error) {
	var output tail
	p.stdout, p.stderr = &output, &output
	start := time.Now()
	exit, err := c.execute(ctx, p)
	check := events.Check{Command: p.argv.String(), Exit: exit, DurationMS: time.Since(start).Milliseconds()}
	failure := &setback{phase: p.phase, reason: events.BlockVerifyFailed, repairable: true}
	what := "`" + check.Command + "`"
	switch p.phase {
	case PhaseSetup:
		failure.reason, failure.repairable = events.BlockSetupFailed, false
	case PhaseCommit:
		failure.reason, what = events.BlockHookFailed, "the repository's commit hooks"
	case PhaseIntegrate:
		what += " on the merge with the target"
	}
	_, cannotStart := errors.AsType[*confine.StartError](err)
	switch {
	case cannotStart:
		check.Exit, failure.repairable = 127, false
		failure.detail = fmt.Sprintf("%s could not start: %v; check %s", what, err, config.DefaultsFile)
	case errors.Is(err, errDeadline):
		check.Exit, failure.detail = 124, fmt.Sprintf("%s did not finish within %s", what, c.Config.Timeout)
	case err != nil || exit == 0:
		return check, err
	case p.phase == PhaseCommit && exit == 128: // Git itself has died; after a failed hook it exits with 1
		return check, fmt.Errorf("run the commit hooks: %s", strings.TrimSpace(output.String()))
	default:
		failure.detail = fmt.Sprintf("%s failed with exit status %d", what, exit)
	}
	check.Output = output.String()
	failure.detail = c.explainDenial(c.task, strings.TrimSpace(failure.detail+"\n"+check.Output))
	failure.checks = []events.Check{check}
	return check, failure
}

// steps is the action that runs commands in order up to the first failure.
// Those that pass are added to passed.
func (c caller) steps(phase Phase, commands []config.Command, passed *[]events.Check) worktree.Action {
	return func(ctx context.Context, site worktree.Site) error {
		for _, command := range commands {
			c.tell(Progress{Task: c.task, Phase: phase, Member: c.member, Attempt: c.attempt, Text: command.String()})
			check, err := c.check(ctx, process{phase: phase, site: site, argv: command})
			if _, failed := errors.AsType[*setback](err); failed && ctx.Err() == nil {
				return &worktree.CheckError{Err: err}
			} else if err != nil {
				return err
			}
			if passed != nil {
				*passed = append(*passed, check)
			}
		}
		return nil
	}
}
