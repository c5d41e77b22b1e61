package main

import (
	"errors"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/tidwall/gjson"

	"sdj/gitcore"
	"sdj/protect/confine"
	"sdj/testrepo"
)

// oneMember runs the agent.sh that lies beside the repository.
const oneMember = "members: [{nickname: bot, type: agent, provider: custom, mode: edit, command: [../agent.sh]}]\n"

// TestMain puts this binary on PATH as git-sdj, where it runs the real main.
func TestMain(m *testing.M) {
	confine.Main()
	testscript.Main(m, map[string]func(){"git-sdj": main})
}

// TestScript runs the stories. docs/contributing.md describes their commands.
func TestScript(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir:                 filepath.Join("testdata", "script"),
		Setup:               setup,
		Condition:           condition,
		RequireExplicitExec: true,
		RequireUniqueNames:  true,
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			"repo":    command("repo [DIR]", 0, repo),
			"project": command("project [SETTING...]", 0, project),
			"exits":   command("exits STATUS COMMAND...", 2, exits),
			"waitfor": command("waitfor FILE | waitfor [exec] COMMAND ARG...", 1, waitfor),
			"capture": command("capture VAR COMMAND...", 2, capture),
			"gone":    command("gone PIDFILE", 1, gone),
			"json":    jsonEquals,
		},
	})
}

func condition(name string) (bool, error) {
	switch name {
	case "sandbox":
		return confine.Available() == nil, nil
	case "root":
		return os.Geteuid() == 0, nil
	case "reftable":
		usage, _ := exec.Command("git", "init", "-h").CombinedOutput() // -h always fails
		return strings.Contains(string(usage), "ref-format"), nil
	case "confighooks":
		keys, err := exec.Command("git", "help", "--config").Output()
		return strings.Contains(string(keys), "hook.<event>.enabled"), err
	}
	return false, errors.New("unknown condition " + name)
}

func setup(env *testscript.Env) error {
	home := filepath.Join(env.WorkDir, "home")
	env.Vars = append(env.Vars, testrepo.Env(home)...)
	// A story outside a repository must not find one above its directory.
	env.Setenv("GIT_CEILING_DIRECTORIES", filepath.Dir(env.WorkDir))
	testdata, err := filepath.Abs("testdata")
	env.Setenv("FORGE", filepath.Join(testdata, "forge")) // stand-ins for gh and for reviewers
	env.Setenv("DAY", filepath.Join(testdata, "day.sh"))  // a whole day's work, for the repo_ stories
	return errors.Join(err, os.MkdirAll(home, 0o755), makeScriptsExecutable(env.WorkDir))
}

func makeScriptsExecutable(dir string) error {
	return filepath.WalkDir(dir, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || !entry.Type().IsRegular() || filepath.Ext(name) != ".sh" {
			return err
		}
		return os.Chmod(name, 0o755)
	})
}

func command(usage string, minArgs int, run func(*testscript.TestScript, []string)) func(*testscript.TestScript, bool, []string) {
	return func(ts *testscript.TestScript, negated bool, args []string) {
		if negated || len(args) < minArgs {
			ts.Fatalf("usage: %s", usage)
		}
		run(ts, args)
	}
}

func repo(ts *testscript.TestScript, args []string) {
	dir := filepath.Join(ts.Getenv("WORK"), "repo")
	if len(args) > 0 {
		dir = ts.MkAbs(args[0])
	}
	ts.Check(os.MkdirAll(dir, 0o755))
	ts.Check(makeScriptsExecutable(dir))
	ts.Check(ts.Chdir(dir))
	ts.Check(ts.Exec("git", "init", "-q", "-b", "main"))
	ts.Check(ts.Exec("git", "add", "-A"))
	ts.Check(ts.Exec("git", "commit", "-q", "--allow-empty", "-m", "Start"))
}

// project is repo with a configuration: one member that runs $WORK/agent.sh,
// and each argument as a line of exec-defaults.yaml. Scripts may write to $OUT.
func project(ts *testscript.TestScript, settings []string) {
	work := ts.Getenv("WORK")
	out, dir := filepath.Join(work, "out"), filepath.Join(work, "repo", ".specdojo")
	ts.Check(errors.Join(os.MkdirAll(out, 0o755), os.MkdirAll(dir, 0o755)))
	ts.Setenv("OUT", out)
	defaults := strings.Join(settings, "\n") + "\n"
	for key, value := range map[string]string{"verify": "[]", "sandbox": "{writable: [$OUT]}"} {
		if !strings.Contains(defaults, key+":") {
			defaults += key + ": " + value + "\n"
		}
	}
	ts.Check(os.WriteFile(filepath.Join(dir, "exec-defaults.yaml"), []byte(defaults), 0o644))
	if members := filepath.Join(dir, "agent-members.yaml"); !gitcore.Exists(members) {
		ts.Check(os.WriteFile(members, []byte(oneMember), 0o644))
	}
	repo(ts, nil)
}

// execute allows a leading "exec", as the stories' other lines have it.
func execute(ts *testscript.TestScript, argv []string) error {
	if len(argv) > 1 && argv[0] == "exec" {
		argv = argv[1:]
	}
	return ts.Exec(argv[0], argv[1:]...)
}

func exits(ts *testscript.TestScript, args []string) {
	want, err := strconv.Atoi(args[0])
	ts.Check(err)
	got := 0
	err = execute(ts, args[1:])
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		got, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if got != want {
		ts.Fatalf("exit status %d, want %d", got, want)
	}
}

func capture(ts *testscript.TestScript, args []string) {
	ts.Check(execute(ts, args[1:]))
	ts.Setenv(args[0], strings.TrimSpace(ts.ReadFile("stdout")))
}

func jsonEquals(ts *testscript.TestScript, negated bool, args []string) {
	if len(args) != 2 {
		ts.Fatalf("usage: [!] json PATH VALUE")
	}
	stdout := ts.ReadFile("stdout")
	if !gjson.Valid(stdout) {
		ts.Fatalf("standard output is not JSON")
	}
	result := gjson.Get(stdout, args[0])
	got := result.String()
	if result.IsArray() || result.IsObject() || result.Type == gjson.Null {
		got = result.Get("@ugly").Raw
	}
	switch equal := result.Exists() && got == args[1]; {
	case equal && negated:
		ts.Fatalf("%s is %s, and should not be", args[0], got)
	case !negated && !result.Exists():
		ts.Fatalf("%s is missing, want %s", args[0], args[1])
	case !negated && !equal:
		ts.Fatalf("%s is %s, want %s", args[0], got, args[1])
	}
}

func waitfor(ts *testscript.TestScript, args []string) {
	eventually(ts, strings.Join(args, " "), func() bool {
		if len(args) > 1 {
			return execute(ts, args) == nil
		}
		_, err := os.Stat(ts.MkAbs(args[0]))
		return err == nil
	})
}

func gone(ts *testscript.TestScript, args []string) {
	pids := strings.Fields(ts.ReadFile(args[0]))
	if len(pids) == 0 {
		ts.Fatalf("%s holds no process id", args[0])
	}
	for _, word := range pids {
		pid, err := strconv.Atoi(word)
		ts.Check(err)
		eventually(ts, "the end of process "+word, func() bool { return !testrepo.Alive(pid) })
	}
}

func eventually(ts *testscript.TestScript, what string, holds func() bool) {
	if !testrepo.Eventually(holds) {
		ts.Fatalf("gave up waiting for %s", what)
	}
}
