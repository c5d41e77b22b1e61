package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"
)

const (
	instantAgent = "#!/bin/sh\necho done >\"$SDJ_TASK.txt\"\n"
	oneMember    = "members: [{nickname: bot, type: agent, provider: custom, mode: edit, command: [./agent.sh]}]\n"
)

// A project is a repository with its target checked out, one agent and default safety.
type project struct {
	lab           *lab
	dir           string
	tasks, cycles int // how many there have been
}

func (l *lab) newProject(files int, agent string) (*project, error) {
	dir, err := l.newRepo()
	if err != nil {
		return nil, err
	}
	err = errors.Join(writeSources(dir, files, l.seed), writeFiles(dir, map[string]string{
		"agent.sh":                     agent,
		".specdojo/exec-defaults.yaml": "verify: [[\"true\"]]\n",
		".specdojo/agent-members.yaml": oneMember,
	}))
	if err != nil {
		return nil, err
	}
	// The threshold sends every file straight into one pack, as after a clone.
	return &project{lab: l, dir: dir}, l.run(shell(dir, "git -c core.bigFileThreshold=1 add -A; git commit -qm Files"))
}

func writeSources(dir string, count int, seed uint64) error {
	random := newRandom(seed)
	for i := range count {
		if err := writeFiles(dir, map[string]string{fmt.Sprintf("src/d%03d/f%d.txt", i/100, i): sentence(random, 100) + "\n"}); err != nil {
			return err
		}
	}
	return nil
}

func writeFiles(dir string, files map[string]string) error {
	for name, content := range files {
		name = filepath.Join(dir, name)
		if err := cmp.Or(os.MkdirAll(filepath.Dir(name), 0o755), os.WriteFile(name, []byte(content), 0o755)); err != nil {
			return err
		}
	}
	return nil
}

func (p *project) addTasks(count int, state string) error {
	var list strings.Builder
	list.WriteString("tasks:\n")
	for range count {
		fmt.Fprintf(&list, "- {id: %s, title: Task %d, state: %s}\n", taskID(p.tasks), p.tasks, state)
		p.tasks++
	}
	load := sdj(p.dir, "import", "-")
	load.stdin = list.String()
	return p.lab.run(load)
}

// runTasks times one run of new tasks, and checks that the work of each reached the checkout.
func (p *project) runTasks(count, parallel int) (took time.Duration, peakBytes int64, err error) {
	if err := p.addTasks(count, "todo"); err != nil {
		return 0, 0, err
	}
	took, peakBytes, err = p.lab.time(sdj(p.dir, "run", "--parallel", fmt.Sprint(parallel)))
	for i := p.tasks - count; i < p.tasks && err == nil; i++ {
		_, err = os.Stat(filepath.Join(p.dir, taskID(i)+".txt"))
	}
	return took, peakBytes, err
}

// plainCycles does a task's Git work by hand, with no shell in between, and returns the time of each cycle.
func (p *project) plainCycles(count int) ([]time.Duration, error) {
	var times []time.Duration
	for range count {
		p.cycles++
		name, tree, start := fmt.Sprint("plain-", p.cycles), p.dir+".plain", time.Now()
		git := func(dir string, args ...string) error { return p.lab.run(call{dir: dir, args: args}) }
		if err := git(p.dir, "worktree", "add", "-q", "-b", name, tree); err != nil {
			return nil, err
		}
		err := cmp.Or(
			os.WriteFile(filepath.Join(tree, name), []byte("done\n"), 0o644),
			git(tree, "add", name),
			git(tree, "commit", "-qm", name),
			git(p.dir, "merge", "-q", "--no-ff", "-m", name, name),
			git(p.dir, "worktree", "remove", tree),
			git(p.dir, "branch", "-d", name))
		if err != nil {
			return nil, err
		}
		times = append(times, time.Since(start))
	}
	return times, nil
}
