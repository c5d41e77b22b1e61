package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"sdj/testrepo"
)

const (
	fleetTasks   = 24
	fleetWorkers = 4
	fleetSpeedUp = 3.2
)

// The agent and the server's hook leave files in marks/, whose times are the measurements.
const (
	fleetAgent = `#!/bin/sh
: >"$MARKS/start-$SDJ_TASK"
sleep 2
echo done >"$SDJ_TASK.txt"
: >"$MARKS/end-$SDJ_TASK"
`
	fleetHook = `#!/bin/sh
while read -r old new ref; do
	case $ref in
	refs/heads/main) : >"../marks/landed-$new" ;;
	refs/sdj/*/ledger) : >"../marks/ledger-$new" ;;
	esac
done
`
	fleetSetup = `
git init -q --bare -b main server.git
cd seed; git init -q -b main; git add -A; git commit -qm Start
git remote add origin "$1"; git push -q origin main
git sdj import ../tasks.yaml; git sdj sync
cd ..; mkdir marks; mv post-receive server.git/hooks/
for n in $(seq "$2"); do git clone -q "$1" "worker$n"; done
`
)

// A drain is one backlog, worked off through a server on loopback.
type drain struct {
	took                         time.Duration
	starts, ends, landed, ledger []time.Time
}

func reportFleet(l *lab, name string) error {
	one, err := l.drain(1)
	if err != nil {
		return err
	}
	many, err := l.drain(fleetWorkers)
	if err != nil {
		return err
	}
	speedUp := float64(one.took) / float64(many.took)
	fmt.Printf("%-14s %d tasks of 2 s; 1 worker %.1f s, %d workers %.1f s, %.2f times faster (at least %g): %s\n",
		name, fleetTasks, one.took.Seconds(), fleetWorkers, many.took.Seconds(), speedUp, fleetSpeedUp, verdict(speedUp >= fleetSpeedUp))
	fmt.Printf("  claim %d ms, landing %d ms, %.1f pushes to the ledger for each task\n",
		medianGap(one.landed, one.starts[1:]).Milliseconds(), medianGap(one.ends, one.landed).Milliseconds(), float64(len(one.ledger))/fleetTasks)
	return nil
}

func medianGap(from, to []time.Time) time.Duration {
	var gaps []time.Duration
	for i := range to {
		gaps = append(gaps, to[i].Sub(from[i]))
	}
	return median(gaps)
}

func (l *lab) drain(workers int) (drain, error) {
	dir := l.path(fmt.Sprint("fleet-", workers))
	if err := writeFleetFiles(dir); err != nil {
		return drain{}, err
	}
	server, err := testrepo.Serve(dir, l.env)
	if err != nil {
		return drain{}, err
	}
	defer server.Close()
	if err := l.run(shell(dir, fleetSetup, server.URL("server.git"), fmt.Sprint(workers))); err != nil {
		return drain{}, err
	}
	var running sync.WaitGroup
	marks, failures, start := filepath.Join(dir, "marks"), make([]error, workers), time.Now()
	for i := range workers {
		cmd := l.command(sdj(filepath.Join(dir, fmt.Sprint("worker", i+1)), "run", "--remote", "origin"))
		cmd.Env = append(slices.Clone(l.env), "MARKS="+marks)
		running.Go(func() { failures[i] = run(cmd) })
	}
	running.Wait()
	took := time.Since(start)
	if err := errors.Join(failures...); err != nil {
		return drain{}, err
	}
	return readMarks(marks, took)
}

func writeFleetFiles(dir string) error {
	tasks := "tasks:\n"
	for i := range fleetTasks {
		tasks += fmt.Sprintf("- {id: %s, title: Task %d}\n", taskID(i), i)
	}
	return writeFiles(dir, map[string]string{
		"tasks.yaml": tasks, "post-receive": fleetHook, "seed/agent.sh": fleetAgent,
		"seed/.specdojo/exec-defaults.yaml": "verify: []\nparallel: 1\nsandbox: {writable: [$MARKS]}\n",
		"seed/.specdojo/agent-members.yaml": oneMember,
	})
}

func readMarks(dir string, took time.Duration) (drain, error) {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return drain{}, err
	}
	times := map[string][]time.Time{}
	for _, entry := range entries {
		info, err := entry.Info()
		if err != nil {
			return drain{}, err
		}
		kind, _, _ := strings.Cut(entry.Name(), "-")
		times[kind] = append(times[kind], info.ModTime())
	}
	for _, list := range times {
		slices.SortFunc(list, time.Time.Compare)
	}
	d := drain{took, times["start"], times["end"], times["landed"], times["ledger"]}
	if len(d.ends) != fleetTasks || len(d.landed) != fleetTasks {
		return drain{}, fmt.Errorf("%d agents finished and the target moved %d times, want %d", len(d.ends), len(d.landed), fleetTasks)
	}
	return d, nil
}
