package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tidwall/gjson"

	"sdj/testrepo"
)

const fleetTasks = 100

// The agent lists the finished work that it can see, and a second landing would
// double that list. From "hold" on, the victim's agents never finish, and the
// others leave it some tasks by waiting for "killed".
const fleetAgent = `#!/bin/sh
if [ -e "$OUT/hold" ]; then
	if [ "$WORKER" = victim ]; then touch "$OUT/held-$SDJ_TASK"; exec sleep 600; fi
	until [ -e "$OUT/killed" ]; do sleep 0.1; done
fi
echo t*.txt >>"$SDJ_TASK.txt"
`

func fleetID(i int) string { return fmt.Sprintf("t%03d", i) }

// fleetNeeds makes 20 chains, with links between them.
func fleetNeeds(i int) (needs []string) {
	if i >= 20 {
		needs = append(needs, fleetID(i-20))
	}
	if i >= 23 && i%3 == 0 {
		needs = append(needs, fleetID(i-23))
	}
	return needs
}

// STA-001, GIT-002, GIT-003: four clones drain one backlog through a server.
// One is killed while it holds tasks, and the server goes away for a while.
func TestFleetLandsEachTaskOnce(t *testing.T) {
	f := newFleet(t)
	victim := f.start("victim")
	survivors := []*worker{f.start("a"), f.start("b"), f.start("c")}

	f.awaitLandings(15)
	f.signal("hold")
	f.await("the victim to hold a task", func() bool { return len(f.held()) > 0 })
	victim.kill()
	f.signal("killed")

	f.awaitLandings(50)
	f.daemon.Stop()
	if f.landings() == fleetTasks {
		t.Fatal("the work was over before the server stopped")
	}
	f.await("the workers to miss the server", func() bool { return f.daemon.Dropped() >= 3*len(survivors) })
	f.daemon.Start()

	f.awaitLandings(fleetTasks)
	for _, w := range survivors {
		f.await("the end of worker "+w.name, w.ended)
		if w.err != nil {
			t.Errorf("worker %s: %v", w.name, w.err)
		}
	}
	f.checkTarget()
	f.checkLedgers(append(survivors, victim))
}

type fleet struct {
	t       *testing.T
	dir     string
	env     []string
	daemon  *testrepo.Daemon
	workers []*worker
}

func newFleet(t *testing.T) *fleet {
	dir := t.TempDir()
	f := &fleet{t: t, dir: dir, env: append(testrepo.Env(filepath.Join(dir, "home")), "OUT="+filepath.Join(dir, "out"))}
	var err error
	f.daemon, err = testrepo.Serve(dir, f.env)
	f.check(err)
	t.Cleanup(f.daemon.Close)

	tasks := "tasks:\n"
	for i := range fleetTasks {
		tasks += fmt.Sprintf("- {id: %s, title: Task %d, needs: [%s]}\n", fleetID(i), i, strings.Join(fleetNeeds(i), ", "))
	}
	files := testrepo.In(t, dir, f.env)
	files.Write("tasks.yaml", tasks)
	files.Write("out/.keep", "")
	files.Write("agent.sh", fleetAgent)
	files.Write("seed/.specdojo/exec-defaults.yaml", "verify: []\nparallel: 2\nlease: 5s\nsandbox: {writable: [$OUT]}\n")
	files.Write("seed/.specdojo/agent-members.yaml", oneMember)
	f.git(".", "init", "-q", "--bare", "-b", "main", "server.git")
	f.git("server.git", "config", "receive.denyNonFastForwards", "true")
	f.git("seed", "init", "-q", "-b", "main")
	f.git("seed", "add", "-A")
	f.git("seed", "commit", "-qm", "Start")
	f.git("seed", "remote", "add", "origin", f.daemon.URL("server.git"))
	f.git("seed", "push", "-q", "origin", "main")
	f.git("seed", "sdj", "import", f.path("tasks.yaml"))
	f.git("seed", "sdj", "sync")
	return f
}

type worker struct {
	name    string // also the directory of its clone
	process *os.Process
	done    chan struct{}
	err     error
}

func (w *worker) ended() bool {
	select {
	case <-w.done:
		return true
	default:
		return false
	}
}

func (w *worker) kill() {
	_ = w.process.Kill() // it may have ended
	<-w.done
}

func (f *fleet) start(name string) *worker {
	f.git(".", "clone", "-q", f.daemon.URL("server.git"), name)
	log, err := os.Create(f.path(name + ".log"))
	f.check(err)
	defer log.Close()
	// Not through git, so that a kill meets the runner itself.
	cmd := exec.Command("git-sdj", "run", "--remote", "origin")
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = f.path(name), append(slices.Clone(f.env), "WORKER="+name), log, log
	f.check(cmd.Start())
	w := &worker{name: name, process: cmd.Process, done: make(chan struct{})}
	go func() {
		w.err = cmd.Wait()
		close(w.done)
	}()
	f.t.Cleanup(func() {
		w.kill()
		if printed, _ := os.ReadFile(log.Name()); f.t.Failed() {
			f.t.Logf("worker %s (%v):\n%s", name, w.err, printed)
		}
	})
	f.workers = append(f.workers, w)
	return w
}

func (f *fleet) checkTarget() {
	trailers := f.git("server.git", "log", "--first-parent", "--reverse", "--format=%(trailers:key=Sdj-Task,valueonly)", "main")
	order := strings.Fields(strings.ReplaceAll(trailers, "default/", ""))
	if len(order) != fleetTasks {
		f.t.Errorf("%d landings, want %d: %v", len(order), fleetTasks, order)
	}
	for i := range fleetTasks {
		id := fleetID(i)
		at := slices.Index(order, id)
		if at < 0 {
			f.t.Fatalf("%s never landed", id)
		}
		saw := f.git("server.git", "show", "main:"+id+".txt")
		if strings.Contains(saw, "\n") {
			f.t.Errorf("the work of %s is there twice", id)
		}
		for _, need := range fleetNeeds(i) {
			if !slices.Contains(order[:at], need) || !strings.Contains(saw, need) {
				f.t.Errorf("%s started or landed before %s, which it needs", id, need)
			}
		}
	}
	f.git("server.git", "fsck", "--strict")
}

func (f *fleet) checkLedgers(workers []*worker) {
	// The second round brings everyone what the first one sent.
	for _, w := range slices.Concat(workers, workers) {
		f.git(w.name, "sdj", "sync")
	}
	const ledger = "refs/sdj/default/ledger"
	tip, state := f.git("server.git", "rev-parse", ledger), f.git("a", "sdj", "list", "--json")
	for _, w := range workers {
		if f.git(w.name, "rev-parse", ledger) != tip || f.git(w.name, "sdj", "list", "--json") != state {
			f.t.Errorf("clone %s differs from the others after sync", w.name)
		}
		f.git(w.name, "sdj", "fsck")
	}
	if done := gjson.Get(state, `#(state=="done")#|#`).Int(); done != fleetTasks {
		f.t.Errorf("%d tasks are done, want %d", done, fleetTasks)
	}
	log := f.git("a", "sdj", "log", "--json")
	if completions := gjson.Get(log, `#(type=="complete")#|#`).Int(); completions != fleetTasks {
		f.t.Errorf("%d completions, want %d", completions, fleetTasks)
	}
	for _, id := range f.held() {
		runs := map[string]bool{}
		for _, run := range gjson.Get(log, `#(task=="`+id+`")#.run`).Array() {
			runs[run.String()] = true
		}
		if len(runs) < 2 {
			f.t.Errorf("the ledger does not show that %s was taken over", id)
		}
	}
}

// held lists the tasks that the victim never finishes.
func (f *fleet) held() (ids []string) {
	entries, err := os.ReadDir(f.path("out"))
	f.check(err)
	for _, entry := range entries {
		if id, ok := strings.CutPrefix(entry.Name(), "held-"); ok {
			ids = append(ids, id)
		}
	}
	return ids
}

func (f *fleet) landings() int {
	n, err := strconv.Atoi(f.git("server.git", "rev-list", "--count", "--first-parent", "--merges", "main"))
	f.check(err)
	return n
}

// awaitLandings is patient for as long as there is progress.
func (f *fleet) awaitLandings(want int) {
	for have := f.landings(); have < want; have = f.landings() {
		f.await(fmt.Sprint("landing ", have+1), func() bool { return f.landings() > have })
	}
}

func (f *fleet) await(what string, holds func() bool) {
	running := func(w *worker) bool { return !w.ended() }
	testrepo.Eventually(func() bool { return holds() || !slices.ContainsFunc(f.workers, running) })
	if !holds() {
		f.t.Fatalf("gave up waiting for %s", what)
	}
}

func (f *fleet) signal(name string) { f.check(os.WriteFile(f.path("out/"+name), nil, 0o644)) }

func (f *fleet) path(name string) string { return filepath.Join(f.dir, name) }

func (f *fleet) git(dir string, args ...string) string {
	f.t.Helper()
	return testrepo.In(f.t, f.path(dir), f.env).Git(args...)
}

func (f *fleet) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}
