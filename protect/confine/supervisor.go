package confine

import (
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"
	"time"
)

// The supervisor is called as: supervisorName HELD-FILES RULESETS PROGRAM ARGV...
// Its name leaves out "git-sdj", so that killing the runner by name spares it.
const supervisorName = "sdj-supervisor"

const (
	lifelineFD = 3 + iota
	reportsFD
	firstHeldFD // the rulesets follow the held files
)

// A report is a line with one of these words and a number.
const (
	reportStarted    = "started"    // the process group
	reportFailed     = "failed"     // the errno
	reportUnconfined = "unconfined" // the errno of entering the sandbox
	reportExited     = "exited"     // the exit code
)

const (
	grace        = 2 * time.Second // from TERM to KILL
	killInterval = 10 * time.Millisecond
	killPatience = 10 * time.Second // another user's process, or one stuck in the kernel, never dies
)

var mainCalled bool

// Main must be the first call in main, and in the TestMain of tests that reach
// Run. In a supervisor it never returns; elsewhere it does nothing.
func Main() {
	mainCalled = true
	if len(os.Args) < 5 || os.Args[0] != supervisorName {
		return
	}
	held, _ := strconv.Atoi(os.Args[1])
	rulesets, _ := strconv.Atoi(os.Args[2])
	for fd := lifelineFD; fd < firstHeldFD+held+rulesets; fd++ {
		syscall.CloseOnExec(fd)
	}
	runtime.LockOSThread() // the sandbox and Pdeathsig both belong to the thread that forks
	for i := range rulesets {
		if err := enterSandbox(firstHeldFD + held + i); err != nil {
			report(reportUnconfined, int(errnoOf(err)))
			os.Exit(0)
		}
	}
	supervise(os.Args[3], os.Args[4:])
	os.Exit(0)
}

func supervise(program string, argv []string) {
	stop := stopRequests()
	pid, err := spawn(program, argv)
	if err != nil {
		report(reportFailed, int(errnoOf(err)))
		return
	}
	report(reportStarted, pid)
	exited, gone := make(chan int, 1), make(chan struct{})
	go reap(pid, exited, stop, gone)
	select {
	case <-gone:
	case <-stop:
		terminate(pid, gone)
	}
	select {
	case code := <-exited:
		report(reportExited, code)
	default:
		report(reportExited, 128+int(syscall.SIGKILL))
	}
}

func spawn(program string, argv []string) (int, error) {
	attributes, err := becomeParent()
	if err != nil {
		return 0, err
	}
	return syscall.ForkExec(program, argv, &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}, Sys: attributes})
}

func errnoOf(err error) syscall.Errno {
	errno := syscall.EINVAL
	errors.As(err, &errno)
	return errno
}

// report ignores errors: the runner may be dead.
func report(kind string, value int) {
	_, _ = syscall.Write(reportsFD, fmt.Appendln(nil, kind, value))
}

// stopRequests delivers signals, and the end of the lifeline, which the kernel
// closes when the runner dies.
func stopRequests() chan os.Signal {
	stop := make(chan os.Signal, 1)
	signal.Notify(stop, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP)
	go func() {
		_, _ = os.NewFile(lifelineFD, "lifeline").Read(make([]byte, 1))
		requestStop(stop)
	}()
	return stop
}

func requestStop(stop chan<- os.Signal) {
	select {
	case stop <- syscall.SIGTERM:
	default:
	}
}

// reap collects the command and every orphan that falls to the supervisor. It
// asks for a stop if anything outlives the command.
func reap(command int, exited chan<- int, stop chan<- os.Signal, gone chan<- struct{}) {
	defer close(gone)
	for options := 0; ; {
		var status syscall.WaitStatus
		pid, err := syscall.Wait4(-1, &status, options, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil: // no child is left
			for groupOutlivesChildren(command) {
				requestStop(stop)
				time.Sleep(killInterval)
			}
			return
		case pid == command:
			exited <- exitCodeOf(status)
			options = syscall.WNOHANG
		case pid == 0:
			requestStop(stop)
			options = 0
		}
	}
}

// terminate repeats the kill, because a process can fork while it is being looked for.
func terminate(group int, gone <-chan struct{}) {
	signalAll(group, syscall.SIGTERM, syscall.SIGCONT)
	deadline := time.Now().Add(grace + killPatience)
	for wait := grace; time.Now().Before(deadline); wait = killInterval {
		select {
		case <-gone:
			return
		case <-time.After(wait):
			signalAll(group, syscall.SIGKILL)
		}
	}
}

func signalAll(group int, signals ...syscall.Signal) {
	for _, target := range killTargets(group) {
		for _, sig := range signals {
			_ = syscall.Kill(target, sig) // it may have exited meanwhile
		}
	}
}

func exitCodeOf(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
