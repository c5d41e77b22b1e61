// Package runner takes tasks from the ledger through agents, guards and checks
// to the merge queue.
package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"sync"

	"github.com/oklog/ulid/v2"

	"sdj/cmd/internal/agent"
	"sdj/cmd/internal/config"
	"sdj/cmd/internal/limit"
	"sdj/cmd/internal/sandbox"
	"sdj/events"
	"sdj/gitcore"
	"sdj/hooks"
	"sdj/protect"
	"sdj/worktree"
)

// Options are what a Runner works with.
type Options struct {
	Repo   *gitcore.Repo
	Ledger *events.Ledger
	Config *config.Config
	By     string // the person who started it

	Parallel   int    // 0: as configured
	Member     string // the only member to use, if set
	Remote     string // the remote that has the say over the ledger and the target, if any
	InPlace    bool
	NoWait     bool
	MaxCostUSD float64 // 0: no cap
	// Progress is told what happens, from many goroutines but one call at a time.
	Progress func(Progress)
	Detail   func(Detail) // if set, is told likewise what only a live view needs
}

// Runner serves one command: a run, a resume or a landing.
type Runner struct {
	Options
	id        string
	project   string
	environ   []string
	gate      hooks.SpecGate
	masker    *protect.Masker
	protected *protect.Paths
	worktrees *worktree.Manager
	red       redTargets
	rests     *limit.Rests
	budget    budget
	sandbox   *sandbox.Policy
	denials   sync.Map // by task: advice on a write that its latest process was denied
	landings  sync.Map // the set of landing values
	programs  sync.Map // by nickname: why its program cannot start, or nil

	defaultTarget string

	// Set by connect.
	remote   *gitcore.Remote // where the target is, if not here
	followed string          // the target that is fetched from there
	lease    *lease          // nil unless the remote has the say over the ledger too
	link     link

	// Set when the run starts.
	ctx   context.Context //nolint:containedctx // the queues outlive any one task's context
	halt  context.CancelCauseFunc
	watch *protect.Watch

	mu     sync.Mutex
	queues map[string]*worktree.Queue
	jobs   map[string]*job // under way, by task id

	progressMu  sync.Mutex
	changedOnce sync.Once
	notifying   sync.WaitGroup
	notifyTurn  sync.Mutex
}

// New checks the configuration and changes nothing.
func New(options Options) (*Runner, error) {
	cfg := options.Config
	if err := cfg.CheckRunnable(); err != nil {
		return nil, err
	}
	if err := agent.Validate(cfg); err != nil {
		return nil, err
	}
	if options.Parallel == 0 {
		options.Parallel = int(cfg.Parallel)
	}
	r := &Runner{
		Options: options,
		id:      ulid.Make().String(),
		project: options.Ledger.Project(),
		gate:    config.LoadGuard(cfg.Root).SpecGate,
		masker:  protect.NewMasker(os.Environ()),
		queues:  map[string]*worktree.Queue{},
		jobs:    map[string]*job{},
	}
	r.environ = childEnviron(cfg.Root, r.gate)
	r.rests, r.budget.capUSD = limit.NewRests(options.Repo, r.id), options.MaxCostUSD
	r.worktrees = Worktrees(options.Repo, r.project, cfg)
	var err error
	if r.sandbox, err = sandbox.New(options.Repo, cfg.Sandbox); err != nil {
		return nil, err
	}
	r.protected, err = ProtectedPaths(options.Repo, cfg)
	return r, err
}

// Worktrees is the manager of a project's worktrees.
func Worktrees(repo *gitcore.Repo, project string, cfg *config.Config) *worktree.Manager {
	options := worktree.Options{Project: project}
	if len(cfg.Setup) > 0 {
		options.SetupID = fmt.Sprint(cfg.Setup)
	}
	return worktree.NewManager(repo, options)
}

// ProtectedPaths is the fixed list with what this repository adds (SEC-002).
func ProtectedPaths(repo *gitcore.Repo, cfg *config.Config) (*protect.Paths, error) {
	hooksDir, err := repo.HooksDir(repo.Root)
	if err != nil {
		return nil, err
	}
	settings, err := repo.Config()
	if err != nil {
		return nil, err
	}
	var programs []config.Command
	for _, driver := range settings.Drivers() { // Git runs these unconfined
		programs = append(programs, config.Command{"sh", "-c", driver})
	}
	for _, member := range cfg.Members { // a later run would start the changed agent or reviewer
		if len(member.Command) > 0 && !slices.Contains(member.Command, "-c") {
			programs = append(programs, member.Command)
		}
	}
	defaults := cfg.Defaults
	defaults.Protect = append(slices.Clip(defaults.Protect), config.Glob(config.LoadGuard(cfg.Root).RulesFile))
	return defaults.ProtectedPaths(gitcore.Location{Root: repo.Root, CommonDir: repo.CommonDir}, hooksDir, programs...)
}

// begin takes the GIT-004 baseline. The returned function ends the run.
func (r *Runner) begin(ctx context.Context, target string) (end func() error, err error) {
	if _, err := r.Repo.Identity(); err != nil {
		return nil, err
	}
	if r.remote != nil {
		if err := r.checkSettingsCurrent(); err != nil {
			return nil, err
		}
	}
	if err := r.settleDeposits(); err != nil {
		return nil, err
	}
	if err := r.sandbox.Open(r.notice); err != nil {
		return nil, err
	}
	r.watch, err = protect.NewWatch(r.Repo, protect.WatchOptions{Targets: []string{target}, Masker: r.masker})
	if err != nil {
		return nil, err
	}
	clone, err := nameClone(r.Repo)
	if err != nil {
		return nil, err
	}
	r.id = string(newHolder(r.id, clone, r.lease != nil))
	r.ctx, r.halt = context.WithCancelCause(ctx)
	return func() (err error) {
		r.halt(nil)
		for _, queue := range r.queues {
			err = errors.Join(err, queue.Close())
		}
		return err
	}, nil
}
