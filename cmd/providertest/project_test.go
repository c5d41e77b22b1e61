//go:build providers

// Package providertest runs git sdj with the real agent CLIs against a mock
// model. `make test-providers` installs them and builds the binary.
package providertest

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tidwall/gjson"

	"sdj/testrepo"
	"sdj/testrepo/mockmodel"
)

func TestMain(m *testing.M) { testrepo.Main(m) }

// The check also tries to write outside the worktree, whoever runs it.
const makefile = `test:
	@touch "$$HOME/escaped" 2>/dev/null || true
	@echo checked $$(cat *.txt)
`

// project is a repository after `git sdj init`, on a machine with one agent CLI.
type project struct {
	*testrepo.Repo
	t     *testing.T
	model *mockmodel.Server
	home  string
	path  string // the only directory on PATH
	env   []string
}

func eachCLI(t *testing.T, test func(*testing.T, cli)) {
	t.Parallel()
	for _, c := range clis() {
		t.Run(c.name, func(t *testing.T) {
			t.Parallel()
			test(t, c)
		})
	}
}

func newProject(t *testing.T, c cli, script ...mockmodel.Step) *project {
	p := &project{Repo: testrepo.New(t), t: t, model: mockmodel.Start(t, script...), home: t.TempDir()}
	p.path = p.pathWith(c)
	url := strings.NewReplacer("{url}", p.model.URL)
	// TMPDIR is beside HOME, because codex will not keep its state below it. The
	// zone is off the full hour, since some CLIs give reset times by the local clock.
	p.env = append(testrepo.Env(p.home), "PATH="+p.path, "TMPDIR="+t.TempDir(), "TZ=Asia/Kolkata",
		"npm_config_offline=true", "NO_PROXY=127.0.0.1", "no_proxy=127.0.0.1")
	for _, name := range []string{"HTTP_PROXY", "HTTPS_PROXY", "ALL_PROXY"} {
		p.env = append(p.env, name+"="+p.model.URL, strings.ToLower(name)+"="+p.model.URL)
	}
	for _, entry := range c.env {
		p.env = append(p.env, url.Replace(entry))
	}
	for name, content := range c.files {
		p.At(p.home).Write(name, url.Replace(content))
	}
	t.Cleanup(func() {
		if hosts := p.model.Refused(); len(hosts) > 0 {
			t.Errorf("%s tried to reach %q; find the setting that stops it", c.name, hosts)
		}
	})
	p.Write("Makefile", makefile)
	p.Write("base.txt", "base\n")
	if found := p.sdj(0, "init", "--json").Get("agents|@ugly").Raw; found != `["`+c.name+`"]` {
		t.Fatalf("init found the agents %s", found)
	}
	p.Commit("Set up")
	return p
}

// pathWith makes a directory of links: our binary, the pinned CLI, and whatever
// is on PATH except for the developer's own agent CLIs.
func (p *project) pathWith(c cli) string {
	dir := p.t.TempDir()
	link := func(program string) {
		if err := os.Symlink(program, filepath.Join(dir, filepath.Base(program))); err != nil && !errors.Is(err, fs.ErrExist) {
			p.t.Fatal(err)
		}
	}
	for _, name := range []string{"git-sdj", "clis/node_modules/.bin/" + c.name} {
		program, _ := filepath.Abs("../../bin/" + name)
		if _, err := os.Stat(program); err != nil {
			p.t.Fatalf("%v; run `make test-providers`", err)
		}
		link(program)
	}
	for _, from := range filepath.SplitList(os.Getenv("PATH")) {
		entries, _ := os.ReadDir(from) // PATH may name what does not exist
		for _, entry := range entries {
			if !slices.ContainsFunc(clis(), func(c cli) bool { return c.name == entry.Name() }) {
				link(filepath.Join(from, entry.Name()))
			}
		}
	}
	return dir
}

// sdj runs a command that must end with the given status, and returns its output.
func (p *project) sdj(status int, args ...string) gjson.Result {
	p.t.Helper()
	stdout, stderr, got := p.try(args...)
	if got != status {
		p.t.Errorf("git sdj %q: exit status %d, want %d", args, got, status)
	}
	if got != status || args[0] == "run" {
		p.t.Log(stderr)
	}
	if got != status {
		transcript, _, _ := p.try("logs", p.task().Get("id").Str)
		p.t.Fatal(transcript)
	}
	return gjson.Parse(stdout)
}

func (p *project) try(args ...string) (stdout, stderr string, status int) {
	return p.start("git", append([]string{"sdj"}, args...)...)
}

func (p *project) start(program string, args ...string) (stdout, stderr string, status int) {
	// Left alone, a CLI may wait out a limit of hours.
	ctx, cancel := context.WithTimeout(p.t.Context(), 3*time.Minute)
	defer cancel()
	var out, errs strings.Builder
	cmd := exec.CommandContext(ctx, program, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = p.Dir, p.env, &out, &errs
	// Git passes this signal on, and the runner then ends its agents.
	cmd.Cancel, cmd.WaitDelay = func() error { return cmd.Process.Signal(os.Interrupt) }, 30*time.Second
	if err := cmd.Run(); cmd.ProcessState == nil {
		p.t.Fatal(err)
	}
	return out.String(), errs.String(), cmd.ProcessState.ExitCode()
}

// task is `show --json` of the only task.
func (p *project) task() gjson.Result {
	list, _, _ := p.try("list", "--json")
	shown, _, _ := p.try("show", gjson.Get(list, "0.id").Str, "--json")
	return gjson.Parse(shown)
}

// expect compares a path in the task with the text of its value.
func (p *project) expect(path, want string) {
	p.t.Helper()
	if task := p.task(); task.Get(path).String() != want {
		p.t.Errorf("%s is %q, want %q, in %s", path, task.Get(path), want, task.Get("[block,results]|@ugly"))
	}
}

// told requires that the model got the text as the result of a step.
func (p *project) told(step int, text string) {
	p.t.Helper()
	var results []string
	for _, request := range p.model.Requests() {
		if results = request.ToolResults; step < len(results) && strings.Contains(results[step], text) {
			return
		}
	}
	p.t.Errorf("step %d did not give %q; the results were %s", step, text, results)
}
