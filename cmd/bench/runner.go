package main

import (
	"fmt"
	"time"
)

const (
	smallTree   = 100
	runParallel = 4

	wideTasks    = 64
	wideParallel = 32
	wideIdeal    = 4 * time.Second
	sleepyAgent  = instantAgent + "sleep 2\n"
)

// A contender does one round of work, and returns what one task of it cost.
type contender func() (time.Duration, error)

func (p *project) runner() (time.Duration, error) {
	took, _, err := p.runTasks(p.lab.batch, runParallel)
	return took / time.Duration(p.lab.batch), err
}

func (p *project) byHand(cycles int) contender {
	return func() (time.Duration, error) {
		times, err := p.plainCycles(cycles)
		if err != nil {
			return 0, err
		}
		return median(times), nil
	}
}

// race alternates two contenders, and prints the ratio of their medians.
func race(name string, rounds int, ours, base contender, unit string, limit float64) error {
	var times [2][]time.Duration
	for range rounds {
		for i, round := range []contender{base, ours} {
			took, err := round()
			if err != nil {
				return err
			}
			times[i] = append(times[i], took)
		}
	}
	baseline, cost := median(times[0]), median(times[1])
	ratio := float64(cost) / float64(baseline)
	fmt.Printf("%-14s %.1f ms a task, %.2f times %s of %.1f ms (at most %g): %s\n",
		name, millis(cost), ratio, unit, millis(baseline), limit, verdict(ratio <= limit))
	return nil
}

func reportRun(l *lab, name string) error {
	p, err := l.newProject(smallTree, instantAgent)
	if err != nil {
		return err
	}
	return race(name, l.slowRuns(), l.afresh(0), p.byHand(7), "the plain cycle", 1.5)
}

func reportRunHistory(l *lab, name string) error {
	return race(name, l.slowRuns(), l.afresh(l.tasks), l.afresh(0), "a new ledger's", 1.2)
}

// afresh takes a new project for each round, so that the tree does not grow and the pool starts empty.
func (l *lab) afresh(finished int) contender {
	return func() (time.Duration, error) {
		p, err := l.newProject(smallTree, instantAgent)
		if err == nil && finished > 0 {
			err = p.addTasks(finished, "done")
		}
		if err != nil {
			return 0, err
		}
		return p.runner()
	}
}

func reportRunLarge(l *lab, name string) error {
	p, err := l.newProject(l.files, instantAgent)
	if err != nil {
		return err
	}
	if _, _, err := p.runTasks(2*runParallel, runParallel); err != nil { // fills the pool
		return err
	}
	return race(name, 1, p.runner, p.byHand(3), "the plain cycle", 0.25)
}

func reportRunWide(l *lab, name string) error {
	p, err := l.newProject(smallTree, sleepyAgent)
	if err != nil {
		return err
	}
	took, peakBytes, err := p.runTasks(wideTasks, wideParallel)
	if err == nil {
		fmt.Printf("%-14s %.1f s, %.2f times the ideal (at most 2), %.1f MB (under 100): %s\n",
			name, took.Seconds(), float64(took)/float64(wideIdeal), megabytes(peakBytes), verdict(took <= 2*wideIdeal && megabytes(peakBytes) < 100))
	}
	return err
}
