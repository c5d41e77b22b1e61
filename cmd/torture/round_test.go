package torture

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"sdj/testrepo"
)

const ledgerRef = "refs/sdj/default/ledger"

// kinds are the behaviours in testdata/agent.sh, repeated by weight.
var kinds = strings.Fields(`ok ok ok ok ok ok ok ok child child repair repair conflict conflict conflict
	left left right right hang limit fail red overlap protected commit config`)

// A round is one repository, from its first commit to the verdict.
type round struct {
	*testing.T
	rand        *rand.Rand
	total       *tally
	binary, dir string
	env         []string
	diary       *os.File          // what was done to the repository, and what the runners said
	userFiles   map[string]string // as the user last saved them
	ledgerTips  []string          // as seen after each kill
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
	r.makeRepository()
	return r
}

func (r *round) makeRepository() {
	for _, name := range []string{"silence", "edits", "passed"} {
		r.write("records/"+name, "")
	}
	r.write("repo/.specdojo/agent-members.yaml", "members: [{nickname: bot, type: agent, provider: script, mode: edit}]\n")
	r.write("repo/.specdojo/exec-defaults.yaml", fmt.Sprintf(`target: main
parallel: %d
max_repairs: 1
verify: [[sh, -e, %q]]
sandbox: {mode: %q}
providers: {script: {command_template: "sh '%s'", rate_limit_detection: {exit_codes: [75]}}}
rate_limit_policy:
  cooldown_seconds: {rate_limit: 1}
  on_critical: {action: block}
`, 1+r.rand.IntN(4), r.path("tools/verify.sh"), pick(r, []string{"auto", "off"}), r.path("tools/agent.sh")))
	r.write("repo/.gitignore", "ignored.txt\n")
	for _, name := range []string{"contested.txt", "dirty.txt", "committed.txt"} {
		r.write("repo/"+name, "at the start\n")
	}
	r.git("init", "-q", "--template=", "--bare", r.path("records/trees.git"))
	r.git("init", "-q", "--template=", "-b", "main")
	r.git("add", "-A")
	r.git("commit", "-qm", "Start")
	r.editUserFiles()
}

func (r *round) addTasks() {
	var ids []string
	list := "tasks:\n"
	for n := range 8 + r.rand.IntN(8) {
		var needs []string
		for _, earlier := range ids {
			if r.rand.IntN(2*n) == 0 {
				needs = append(needs, earlier)
			}
		}
		id := fmt.Sprint(pick(r, kinds), "-", n)
		ids = append(ids, id)
		list += fmt.Sprintf("  - {id: %s, title: Do %[1]s, needs: [%s]}\n", id, strings.Join(needs, ", "))
	}
	r.write("tasks.yaml", list)
	r.output(r.binary, "import", r.path("tasks.yaml"))
}

func (r *round) play() {
	r.total.rounds.Add(1)
	r.addTasks()
	r.storm()
	r.calm()
	r.judge()
}

// calm lets runs finish undisturbed. An agent that changes the Git config stops
// a run, so it may take several.
func (r *round) calm() {
	r.write("records/calm", "")
	for range 8 {
		before := r.git("rev-parse", ledgerRef)
		r.note("calm run")
		ctx, cancel := context.WithTimeout(r.Context(), 2*time.Minute)
		run := r.command(ctx, r.binary, "run")
		run.Stdout, run.Stderr = r.diary, r.diary
		err := run.Run()
		cancel()
		status := run.ProcessState.ExitCode()
		if status != 0 && status != 3 && status != 4 {
			r.Errorf("an undisturbed run failed: %v", err)
			return
		}
		if r.try("config", "--unset", "torture.by") != nil && before == r.git("rev-parse", ledgerRef) {
			return
		}
	}
	r.Error("undisturbed runs never come to rest")
}

func pick[T any](r *round, from []T) T { return from[r.rand.IntN(len(from))] }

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

func (r *round) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env = r.path("repo"), r.env
	return cmd
}

func (r *round) output(program string, args ...string) string {
	r.Helper()
	var stderr bytes.Buffer
	cmd := r.command(r.Context(), program, args...)
	cmd.Stderr = &stderr
	out, err := cmd.Output()
	if err != nil {
		r.Fatalf("%s %v: %v\n%s%s", filepath.Base(program), args, err, out, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

func (r *round) git(args ...string) string {
	r.Helper()
	return r.output("git", args...)
}

// try runs a git command that may fail.
func (r *round) try(args ...string) error {
	cmd := r.command(r.Context(), "git", args...)
	cmd.Stderr = r.diary
	return cmd.Run()
}

type task struct {
	ID, State string
	Ready     bool
	Needs     []string
	Block     struct{ Reason, Detail string }
}

func (r *round) tasks() (tasks []task) {
	r.must(json.Unmarshal([]byte(r.output(r.binary, "list", "--json")), &tasks))
	return tasks
}
