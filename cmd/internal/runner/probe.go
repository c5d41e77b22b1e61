package runner

import (
	"context"
	"os"
	"strings"
	"time"

	"sdj/cmd/internal/config"
	"sdj/cmd/internal/sandbox"
	"sdj/events"
	"sdj/gitcore"
	"sdj/protect"
	"sdj/protect/confine"
	"sdj/worktree"
)

// ProbeTimeout bounds one command of a Probe.
const ProbeTimeout = 20 * time.Second

// Probe tries single things as a run would, under a configuration that a run may refuse.
type Probe struct{ runner *Runner }

// NewProbe returns a usable Probe even with an error, which is about the sandbox's settings.
func NewProbe(repo *gitcore.Repo, project string, cfg *config.Config) (Probe, error) {
	r := &Runner{
		Options: Options{Repo: repo, Config: cfg, Progress: func(Progress) {}},
		project: project, environ: childEnviron(cfg.Root, config.LoadGuard(cfg.Root).SpecGate), masker: protect.NewMasker(os.Environ()),
	}
	var err error
	if r.sandbox, err = sandbox.New(repo, cfg.Sandbox); err != nil {
		r.sandbox, _ = sandbox.New(repo, config.Sandbox{Mode: config.SandboxAuto}) // err says enough
	}
	if openErr := r.sandbox.Open(r.notice); openErr != nil {
		return Probe{r}, openErr
	}
	return Probe{r}, err
}

// Fits says why no member could start a task, or returns nil.
func (p Probe) Fits(task events.Task) error {
	_, err := p.runner.fitting(task, "")
	return err
}

// Run runs a command confined like one of the provider's, if one is named. It
// starts in an empty directory of its own or else in dir, which it cannot write.
func (p Probe) Run(ctx context.Context, provider, dir string, argv ...string) (exit int, output string, err error) {
	r := p.runner
	own, err := os.MkdirTemp("", "sdj-probe-")
	if err != nil {
		return 0, "", err
	}
	defer os.RemoveAll(own)
	if dir == "" {
		dir = own
	}
	var printed tail
	command := confine.Command{Argv: argv, Dir: dir, Env: append([]string{}, r.environ...), Stdout: &printed, Stderr: &printed}
	needs := r.sandbox.Needs(provider, r.Config.Timeout.Duration)
	release, err := r.sandbox.Enclose(sandbox.Process{Site: worktree.Site{Dir: own}, Needs: needs}, &command)
	if err != nil {
		return 0, "", err
	}
	defer release()
	command.Env = lastWins(command.Env)
	ctx, cancel := context.WithTimeout(ctx, ProbeTimeout)
	defer cancel()
	exit, err = confine.Run(ctx, command)
	return exit, withoutLogs(r.masker.Mask(printed.String())), err
}

// withoutLogs takes a tail's pointer to the transcript out of text for which none is kept.
func withoutLogs(text string) string {
	return strings.ReplaceAll(text, "; `git sdj logs` has all of it", "")
}
