package main

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"runtime"
	"strconv"
	"strings"
	"time"
)

const (
	waitWindow = 10 * time.Second
	clockTick  = 10 * time.Millisecond // the unit of /proc/PID/stat

	limitedDefaults = `verify: []
providers: {local: {command_template: "sh -c 'exit 75'", rate_limit_detection: {exit_codes: [75]}}}
rate_limit_policy: {on_critical: {action: block}, cooldown_seconds: {rate_limit: 900}}
`
)

func reportWait(l *lab, name string) error {
	if runtime.GOOS != "linux" {
		fmt.Printf("%-14s not measured: it needs Linux's /proc\n", name)
		return nil
	}
	p, err := l.newProject(smallTree, instantAgent)
	if err != nil {
		return err
	}
	err = errors.Join(p.addTasks(1, "todo"), writeFiles(p.dir, map[string]string{
		".specdojo/exec-defaults.yaml": limitedDefaults,
		".specdojo/agent-members.yaml": "members: [{nickname: bot, provider: local}]\n",
	}))
	if err != nil {
		return err
	}
	used, err := p.cpuWhileWaiting()
	if err == nil {
		fmt.Printf("%-14s %d ms of CPU in %s (at most one tick, %s): %s\n", name, used.Milliseconds(), waitWindow, clockTick, verdict(used <= clockTick))
	}
	return err
}

func (p *project) cpuWhileWaiting() (time.Duration, error) {
	// Without git in front, the process is the runner itself.
	cmd := p.lab.command(call{dir: p.dir, program: p.lab.path("git-sdj"), args: []string{"run"}, limit: waitWindow + time.Minute})
	cmd.Stderr = nil
	progress, err := cmd.StderrPipe()
	if err != nil {
		return 0, err
	}
	if err := cmd.Start(); err != nil {
		return 0, err
	}
	defer func() { _, _ = cmd.Process.Kill(), cmd.Wait() }()
	if err := readUntil(progress, "for a limit to reset"); err != nil {
		return 0, err
	}
	before, err := cpuTime(cmd.Process.Pid)
	if err != nil {
		return 0, err
	}
	time.Sleep(waitWindow)
	after, err := cpuTime(cmd.Process.Pid)
	return after - before, err
}

func readUntil(from io.Reader, text string) error {
	var seen []string
	for lines := bufio.NewScanner(from); lines.Scan(); {
		if strings.Contains(lines.Text(), text) {
			return nil
		}
		seen = append(seen, lines.Text())
	}
	return fmt.Errorf("the run ended without saying %q:\n%s", text, strings.Join(seen, "\n"))
}

// cpuTime is that of a running process and of its finished children.
func cpuTime(pid int) (time.Duration, error) {
	stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid))
	if err != nil {
		return 0, err
	}
	_, afterName, _ := strings.Cut(string(stat), ") ")
	fields := strings.Fields(afterName)
	if fields[0] == "Z" {
		return 0, errors.New("the runner has stopped waiting")
	}
	var total time.Duration
	for _, field := range fields[11:15] { // utime, stime, cutime, cstime
		ticks, err := strconv.Atoi(field)
		if err != nil {
			return 0, err
		}
		total += time.Duration(ticks) * clockTick
	}
	return total, nil
}
