package cli

import (
	"errors"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sdj/cmd/internal/config"
	"sdj/cmd/internal/runner"
	"sdj/events"
	"sdj/gitcore"
	"sdj/protect"
	"sdj/worktree"
)

// Globals are the flags that every command takes.
type Globals struct {
	Project string `default:"default" placeholder:"NAME" group:"Shared flags" help:"The project whose ledger to use."`
	By      string `placeholder:"NICKNAME" group:"Shared flags" help:"Who is acting. Default: the person that Git is configured for."`
	JSON    bool   `name:"json" group:"Shared flags" help:"Print JSON."`
}

// App is what a command is handed. It opens things when they are first asked
// for, so that a command pays only for what it uses. Ask from one goroutine.
type App struct {
	Globals
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	// Masker hides the secrets of this process's environment.
	Masker func() *protect.Masker
	// KeepCache, set before the ledger is opened, keeps it from writing its cache.
	KeepCache bool

	repo   *gitcore.Repo
	ledger *events.Ledger
	pager  *pager
	// sawNoTasks is the sign of a forgotten or misspelt --project.
	sawNoTasks bool
}

func newApp(stdin io.Reader, stdout, stderr io.Writer) *App {
	masker := sync.OnceValue(func() *protect.Masker { return protect.NewMasker(os.Environ()) })
	return &App{Stdin: stdin, Stdout: stdout, Stderr: stderr, Masker: masker}
}

func (a *App) close() {
	if a.repo != nil {
		a.repo.Close()
	}
}

// Repo is the repository around the working directory.
func (a *App) Repo() (_ *gitcore.Repo, err error) {
	if a.repo == nil {
		a.repo, err = gitcore.Open(".")
	}
	return a.repo, err
}

// Ledger is the project's ledger. Inside an agent run it refuses every write.
func (a *App) Ledger() (*events.Ledger, error) {
	if a.ledger != nil {
		return a.ledger, nil
	}
	repo, err := a.Repo()
	if err != nil {
		return nil, err
	}
	a.ledger, err = events.Open(repo, a.Project, events.Options{
		Mask:       func(text string) string { return a.Masker().Mask(text) },
		KeepCache:  a.KeepCache,
		DenyWrites: refuseInAgentRun(),
	})
	return a.ledger, err
}

// UserCheckout is the checkout whose configuration counts: the current one,
// unless that is a task's worktree, which an agent may have written.
func (a *App) UserCheckout() (string, error) {
	repo, err := a.Repo()
	if err != nil {
		return "", err
	}
	if owner := repo.Owner(); owner != "" {
		return owner, nil
	}
	inTask := repo.GitDir != repo.CommonDir && strings.HasPrefix(repo.Root, worktree.Home(repo)+string(filepath.Separator))
	if inTask || repo.Root == "" {
		return config.MainCheckout(repo)
	}
	return repo.Root, nil
}

// View reads the newest state of the ledger.
func (a *App) View(read func(*events.State) error) error {
	ledger, err := a.Ledger()
	if err != nil {
		return err
	}
	return ledger.View(func(s *events.State) error {
		a.sawNoTasks = s.Len() == 0
		return read(s)
	})
}

// Update changes the ledger in the name of the actor.
func (a *App) Update(change func(*events.Tx) error) error {
	if err := refuseInAgentRun(); err != nil {
		return err
	}
	ledger, err := a.Ledger()
	if err != nil {
		return err
	}
	a.repo.WarmWrites()
	by, err := a.Actor()
	if err != nil {
		return err
	}
	return ledger.Update(by, change)
}

// Entry is where one task stands.
func (a *App) Entry(id string) (events.Entry, error) {
	return find(a, func(s *events.State) (events.Entry, error) { return s.Entry(id) })
}

// Target is the branch that a task claimed now would land on, and its tip.
func (a *App) Target() (branch string, tip gitcore.OID, err error) {
	root, err := a.UserCheckout()
	if err != nil {
		return "", "", err
	}
	defaults, err := config.LoadDefaults(root)
	if err != nil {
		return "", "", err
	}
	return runner.TargetFor(a.repo, defaults.Target)
}

// leaveTaskWorktree moves to the user's checkout, since a landing takes the
// task's worktree away and nothing there is to be trusted.
func (a *App) leaveTaskWorktree() error {
	root, err := a.UserCheckout()
	if err != nil || root == a.repo.Root || a.repo.Root == "" {
		return err
	}
	a.close()
	a.repo, a.ledger = nil, nil
	return errors.Join(os.Unsetenv("GIT_DIR"), os.Unsetenv("GIT_WORK_TREE"), os.Chdir(root))
}

// projects lists those that have a ledger. It serves only hints, so a failure gives none.
func (a *App) projects() (names []string) {
	repo, err := a.Repo()
	if err != nil {
		return nil
	}
	refs, _ := repo.Refs(events.Ref("*"))
	for _, ref := range refs {
		names = append(names, path.Base(path.Dir(ref.Name)))
	}
	return names
}

func (a *App) nameOtherProjects() {
	if names := a.projects(); len(names) > 0 && !slices.Contains(names, a.Project) {
		a.Warn("project %s has no tasks; for another one (%s), add --project NAME", a.Project, worktree.List(names))
	}
}
