package main

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"

	"sdj/testrepo"
)

// A lab is a temporary directory with the programs and inputs of one benchmark run.
type lab struct {
	options
	dir     string
	env     []string
	random  *rand.Rand
	plain   func() (string, error) // an empty repository
	ledger  func() (string, error) // the repository with the large ledger, built on first use
	larger  func() (*lab, error)   // the same, at ten times the size
	backlog func() (string, error) // as many tasks, for Backlog.md
}

func newLab(dir string, opts options) (*lab, error) {
	l := &lab{options: opts, dir: dir, random: newRandom(opts.seed)}
	l.env = append(testrepo.Env(dir), "PATH="+dir+string(filepath.ListSeparator)+os.Getenv("PATH"))
	l.plain = sync.OnceValues(l.newRepo)
	l.ledger = sync.OnceValues(l.buildLedger)
	l.larger = sync.OnceValues(l.newLargerLab)
	l.backlog = sync.OnceValues(l.buildBacklog)
	binary, err := exec.LookPath(opts.binary)
	if err != nil {
		return nil, fmt.Errorf("%w; run make build first", err)
	}
	if binary, err = filepath.Abs(binary); err != nil {
		return nil, err
	}
	return l, cmp.Or(os.Symlink(binary, l.path("git-sdj")), l.buildBareProgram(), writeTasks(l.path(tasksFile), opts))
}

func (l *lab) path(name string) string { return filepath.Join(l.dir, name) }

func (l *lab) buildBareProgram() error {
	if err := os.WriteFile(l.path("bare.go"), []byte("package main\n\nfunc main() {}\n"), 0o644); err != nil {
		return err
	}
	build := exec.Command("go", "build", "-trimpath", "-o", l.path("git-bare"), l.path("bare.go"))
	build.Env, build.Stderr = append(os.Environ(), "CGO_ENABLED=0"), os.Stderr
	return run(build)
}

func (l *lab) newRepo() (string, error) {
	dir, err := os.MkdirTemp(l.dir, "repo-")
	if err != nil {
		return "", err
	}
	if err := l.run(call{dir: dir, args: []string{"init", "-q", "-b", "main"}}); err != nil {
		return "", err
	}
	return dir, l.run(call{dir: dir, args: []string{"commit", "-q", "--allow-empty", "-m", "Start"}})
}

// imported is a new repository with the tasks and no events.
func (l *lab) imported() (string, error) {
	load, err := importAfresh(l)
	if err != nil {
		return "", err
	}
	return load.dir, l.run(load)
}

// buildLedger leaves the events to a child, because Linux counts a parent's
// peak memory into that of every process it starts afterwards.
func (l *lab) buildLedger() (string, error) {
	dir, err := l.imported()
	if err != nil {
		return "", err
	}
	self, err := os.Executable()
	if err != nil {
		return "", err
	}
	fill := exec.Command(self, "-fill", fmt.Sprint("-tasks=", l.tasks), fmt.Sprint("-events=", l.events), fmt.Sprint("-seed=", l.seed))
	fill.Dir, fill.Stderr = dir, os.Stderr
	// Packing is done here at the end, so that none runs in the background of a measurement.
	fill.Env = append(slices.Clone(l.env), "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=gc.auto", "GIT_CONFIG_VALUE_0=0")
	if err := run(fill); err != nil {
		return "", err
	}
	return dir, l.run(call{dir: dir, args: []string{"gc", "--quiet"}})
}
