package torture

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sdj/testrepo"
)

const ledgerRef = "refs/sdj/default/ledger"

// A round is one project, from its first commit to the verdict.
type round struct {
	*testing.T
	setting
	rand        *rand.Rand
	total       *tally
	binary, dir string
	env         []string
	diary       *os.File // what was done to the repositories, and what the runners said

	home      place   // where the user works
	clones    []place // where runners start; the first is home
	authority place   // has the say over the target and the ledger

	userFiles  map[string]string // as the user last saved them
	ledgerTips []string          // as seen after each kill
	approved   []string          // the lines that the user read before approving
	cancelled  []string          // the tasks whose cancel was accepted
}

// A setting is what stays the same throughout a round.
type setting struct {
	remote   bool // two clones share a bare repository
	hooked   bool // there is a pre-commit hook
	hasty    bool // some runners have a timeout that even good work can miss
	parallel int
	sandbox  string
}

// play takes the main settings from the seed itself, so that the first three have them all.
func play(t *testing.T, binary string, seed uint64, total *tally) {
	r := newRound(t, binary, seed, total)
	r.setUp(setting{
		remote: seed%3 == 0, hooked: seed%2 == 0, hasty: seed%5 < 2,
		parallel: 1 + r.rand.IntN(4), sandbox: pick(r, []string{"auto", "off"}),
	})
	total.rounds.Add(1)
	r.addTasks()
	r.syncAll()
	r.storm()
	r.calm()
	r.judge()
}

func newRound(t *testing.T, binary string, seed uint64, total *tally) *round {
	r := &round{T: t, rand: rand.New(rand.NewPCG(seed, 0)), total: total, binary: binary, userFiles: map[string]string{}}
	dir, err := os.MkdirTemp("", "sdj-torture-")
	r.must(err)
	r.dir, err = filepath.EvalSymlinks(dir)
	r.must(err)
	t.Cleanup(func() {
		if t.Failed() {
			t.Logf("repeat with `make torture SEED=%d ROUNDS=1 KILLS=0`; the repository and diary.log are kept in %s", seed, dir)
		} else {
			r.must(os.RemoveAll(dir))
		}
	})
	r.diary, err = os.OpenFile(r.path("diary.log"), os.O_CREATE|os.O_WRONLY|os.O_APPEND, 0o644)
	r.must(err)
	t.Cleanup(func() { r.diary.Close() })
	realGit, err := exec.LookPath("git")
	r.must(err)
	r.env = append(testrepo.Env(r.path("home")), "REAL_GIT="+realGit, "RECORDS="+r.path("records"), "TMPDIR="+r.path("records"))
	r.must(os.CopyFS(r.path("tools"), os.DirFS("testdata")))
	return r
}

func (r *round) setUp(s setting) {
	r.note(fmt.Sprintf("%+v", s))
	r.setting, r.home = s, place{r, "repo"}
	r.clones, r.authority = []place{r.home}, r.home
	r.write("records/silence", "")
	r.write("repo/.gitignore", "ignored.txt\n.specdojo/\n") // the settings change between runs
	for _, name := range []string{"contested.txt", "dirty.txt", "committed.txt"} {
		r.write("repo/"+name, "at the start\n")
	}
	r.home.git("init", "-q", "--template=", "--bare", r.path("records/trees.git"))
	r.home.git("init", "-q", "--template=", "-b", "main")
	r.home.git("add", "-A")
	r.home.git("commit", "-qm", "Start")
	if r.remote {
		r.addRemote()
	}
	if r.hooked {
		for _, clone := range r.clones {
			hooks := r.path(clone.name + "/.git/hooks")
			r.must(errors.Join(os.MkdirAll(hooks, 0o755), os.Link(r.path("tools/pre-commit"), hooks+"/pre-commit")))
		}
	}
	r.configure(patient, patient)
	r.editUserFiles()
}

func (r *round) addRemote() {
	r.clones, r.authority = append(r.clones, place{r, "other"}), place{r, "server.git"}
	server := r.path(r.authority.name)
	r.home.git("clone", "-q", "--template=", "--bare", "--config", "core.logAllRefUpdates=true", ".", server)
	r.home.git("clone", "-q", "--template=", server, r.path("other"))
	r.home.git("remote", "add", "-f", "origin", server)
}

// patient is a timeout or a lease that outlasts any run.
const patient = "10m"

// configure may only be called while no runner is alive.
func (r *round) configure(timeout, lease string) {
	for _, clone := range r.clones {
		r.write(clone.name+"/.specdojo/agent-members.yaml", fmt.Sprintf(`members:
  - {nickname: bot, provider: script}
  - {nickname: critic, mode: review, command: [sh, %q]}
`, r.path("tools/reviewer.sh")))
		r.write(clone.name+"/.specdojo/exec-defaults.yaml", fmt.Sprintf(`target: main
parallel: %d
timeout: %s
lease: %s
max_repairs: 1
verify: [[sh, -e, %q]]
sandbox: {mode: %q}
providers: {script: {command_template: "sh '%s'", rate_limit_detection: {exit_codes: [75]}}}
rate_limit_policy:
  cooldown_seconds: {rate_limit: 1}
  on_critical: {action: block}
`, r.parallel, timeout, lease, r.path("tools/verify.sh"), r.sandbox, r.path("tools/agent.sh")))
	}
}

// syncAll goes round twice, so that each clone gets what the others have sent.
func (r *round) syncAll() {
	for i := 0; r.remote && i < 2*len(r.clones); i++ {
		r.clones[i%len(r.clones)].sdj("sync")
	}
}

func pick[T any](r *round, from []T) T { return from[r.rand.IntN(len(from))] }

func (r *round) oneIn(n int) bool { return r.rand.IntN(n) == 0 }

func (r *round) path(name string) string { return filepath.Join(r.dir, name) }

func (r *round) must(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
}

func (r *round) note(text ...string) { fmt.Fprintln(r.diary, "##", strings.Join(text, " ")) }

func (r *round) write(name, content string) {
	r.must(os.MkdirAll(filepath.Dir(r.path(name)), 0o755))
	r.must(os.WriteFile(r.path(name), []byte(content), 0o644))
}

// read gives "" for a file that is missing.
func (r *round) read(name string) string {
	data, err := os.ReadFile(r.path(name))
	if !errors.Is(err, os.ErrNotExist) {
		r.must(err)
	}
	return string(data)
}
