package confine

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"sdj/testrepo"
)

func TestMain(m *testing.M) {
	Main()
	if os.Args[0] == "runner" {
		lock, _ := lockFile("lock")
		_, _ = Run(context.Background(), Command{Argv: os.Args[1:], Env: os.Environ(), Hold: []*os.File{lock}})
		return
	}
	testrepo.Main(m)
}

func lockFile(name string) (*os.File, error) {
	file, err := os.Create(name)
	if err != nil {
		return nil, err
	}
	return file, syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB)
}

func shell(t *testing.T, script string) Command {
	t.Helper()
	t.Parallel()
	return Command{Argv: []string{"sh", "-c", script}, Dir: t.TempDir(), Env: os.Environ(), Stdout: &strings.Builder{}}
}

// family starts children that hold standard output, one of them deaf to TERM
// and on Linux one in a session of its own, and then creates the file "ready".
func family() string {
	script := `echo $$ > pids; sleep 600 & echo $! >> pids; trap '' TERM; sleep 600 & echo $! >> pids; trap - TERM; `
	if runtime.GOOS == "linux" {
		script += `(setsid sleep 600 & echo $! >> pids); `
	}
	return script + "touch ready; "
}

func isReady(dir string) bool {
	return testrepo.Eventually(func() bool { _, err := os.Stat(filepath.Join(dir, "ready")); return err == nil })
}

func survivors(t *testing.T, dir string) (alive []int) {
	t.Helper()
	pids, err := os.ReadFile(filepath.Join(dir, "pids"))
	if err != nil {
		t.Fatal(err)
	}
	for word := range strings.FieldsSeq(string(pids)) {
		if pid, _ := strconv.Atoi(word); testrepo.Alive(pid) {
			alive = append(alive, pid)
		}
	}
	return alive
}

func TestStreamsAndExitCode(t *testing.T) {
	c := shell(t, `cat; echo "$A"; echo oops >&2; exit 7`)
	var stdout, stderr strings.Builder
	c.Stdin, c.Stdout, c.Stderr, c.Env = strings.NewReader("plan "), &stdout, &stderr, append(c.Env, "A=b")
	if code, err := Run(t.Context(), c); code != 7 || err != nil || stdout.String() != "plan b\n" || stderr.String() != "oops\n" {
		t.Errorf("got %d, %v, %q, %q", code, err, &stdout, &stderr)
	}
}

func TestSignalAndUnreadInput(t *testing.T) {
	c := shell(t, "kill -TERM $$")
	endless, feed := io.Pipe()
	defer feed.Close()
	c.Stdin = io.MultiReader(strings.NewReader("plan"), endless)
	if code, err := Run(t.Context(), c); code != 143 || err != nil {
		t.Errorf("got %d, %v", code, err)
	}
}

func TestLeftoversEndWithTheCommand(t *testing.T) {
	c := shell(t, family()+"exit 0")
	if code, err := Run(t.Context(), c); code != 0 || err != nil || survivors(t, c.Dir) != nil {
		t.Errorf("got %d, %v, survivors %v", code, err, survivors(t, c.Dir))
	}
}

func TestCancelEndsEverything(t *testing.T) {
	c := shell(t, family()+"wait")
	ctx, cancel := context.WithCancel(t.Context())
	go func() { isReady(c.Dir); cancel() }()
	if code, err := Run(ctx, c); code != 143 || !errors.Is(err, context.Canceled) || survivors(t, c.Dir) != nil {
		t.Errorf("got %d, %v, survivors %v", code, err, survivors(t, c.Dir))
	}
}

func TestKilledRunnerKeepsItsLockUntilAllAreDead(t *testing.T) {
	c := shell(t, family()+"wait")
	self, _ := os.Executable()
	runner := &exec.Cmd{Path: self, Args: append([]string{"runner"}, c.Argv...), Dir: c.Dir}
	if err := runner.Start(); err != nil || !isReady(c.Dir) {
		t.Fatalf("the runner did not start: %v", err)
	}
	_ = runner.Process.Kill()
	_ = runner.Wait()
	freed := testrepo.Eventually(func() bool {
		lock, err := lockFile(filepath.Join(c.Dir, "lock"))
		lock.Close()
		return err == nil
	})
	if alive := survivors(t, c.Dir); !freed || alive != nil {
		t.Errorf("lock freed: %v, survivors %v", freed, alive)
	}
}

func TestKilledSupervisorStillEndsTheGroup(t *testing.T) {
	// The supervisor passes TERM on only after it has reported the group.
	c := shell(t, `trap '' TERM; sleep 600 & echo $! > pids; trap 'kill -KILL $PPID' TERM; kill -TERM $PPID; wait`)
	code, err := Run(t.Context(), c)
	if code != 137 || err != nil || !testrepo.Eventually(func() bool { return survivors(t, c.Dir) == nil }) {
		t.Errorf("got %d, %v, survivors %v", code, err, survivors(t, c.Dir))
	}
}

func TestOnlyStandardFilesAreInherited(t *testing.T) {
	c := shell(t, "for fd in 3 4 5 6; do if [ -e /dev/fd/$fd ]; then exit $fd; fi; done")
	lock, err := lockFile(filepath.Join(c.Dir, "lock"))
	if err != nil {
		t.Fatal(err)
	}
	defer lock.Close()
	c.Hold = []*os.File{lock}
	if code, err := Run(t.Context(), c); code != 0 || err != nil {
		t.Errorf("inherited descriptor %d, %v", code, err)
	}
}

func TestFindingTheProgram(t *testing.T) {
	repo := testrepo.Empty(t)
	repo.Write("bin/tool", "#!/bin/sh\nexit 9\n")
	repo.Write("crlf", "#!/bin/sh\r\n")
	repo.Write("plain", "text")
	run := func(program string) (int, error) {
		return Run(t.Context(), Command{Argv: []string{program}, Dir: repo.Dir, Env: []string{"PATH=" + repo.Path("bin")}})
	}
	for _, program := range []string{"tool", "bin/tool", repo.Path("bin/tool")} {
		if code, err := run(program); code != 9 || err != nil {
			t.Errorf("%s: got %d, %v", program, code, err)
		}
	}
	for program, want := range map[string]string{"sh": "not on PATH", "./none": "does not exist", "./plain": "chmod +x", "./crlf": "CRLF", "": "empty"} {
		_, err := run(program)
		if _, typed := errors.AsType[*StartError](err); !typed || !strings.Contains(err.Error(), want) || errors.Is(err, fs.ErrNotExist) == (program == "./plain") {
			t.Errorf("%s: got %v, want %q", program, err, want)
		}
	}
}

func BenchmarkRun(b *testing.B) {
	for b.Loop() {
		if code, err := Run(b.Context(), Command{Argv: []string{"true"}}); code != 0 || err != nil {
			b.Fatal(code, err)
		}
	}
}
