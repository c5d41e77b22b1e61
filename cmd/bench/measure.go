package main

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"syscall"
	"time"
)

type measurement struct {
	median, bare time.Duration
	peakBytes    int64
	peers        [][]time.Duration // empty for a peer that is not installed
}

func (m measurement) bareStarts() float64 { return float64(m.median) / float64(m.bare) }

// measure alternates the row with the baseline, so that both meet the same
// load. The first round only warms up.
func (l *lab) measure(r row) (measurement, error) {
	var ours, bare []time.Duration
	var peakBytes int64
	theirs := make([][]time.Duration, len(r.peers))
	for round := range 1 + l.runsOf(r) {
		for i, p := range r.peers {
			if !p.joins(l, round) {
				continue
			}
			took, err := l.timePeer(p)
			if err != nil {
				return measurement{}, err
			}
			if round > 0 {
				theirs[i] = append(theirs[i], took)
			}
		}
		c, err := r.prepare(l)
		if err != nil {
			return measurement{}, err
		}
		baseline, _, err := l.time(call{dir: c.dir, args: []string{"bare"}})
		if err != nil {
			return measurement{}, err
		}
		took, bytes, err := l.time(c)
		if err != nil {
			return measurement{}, err
		}
		ours, bare, peakBytes = append(ours, took), append(bare, baseline), max(peakBytes, bytes)
	}
	return measurement{median: median(ours[1:]), bare: median(bare[1:]), peakBytes: peakBytes, peers: theirs}, nil
}

func (l *lab) runsOf(r row) int {
	if r.budget.time > 0 {
		return l.slowRuns()
	}
	return l.runs
}

func (l *lab) time(c call) (took time.Duration, peakBytes int64, err error) {
	cmd := l.command(c)
	start := time.Now()
	err = run(cmd)
	took = time.Since(start)
	if cmd.ProcessState == nil || cmd.ProcessState.ExitCode() != c.status {
		return 0, 0, cmp.Or(err, fmt.Errorf("%s: exit status 0, want %d", cmd, c.status))
	}
	peakBytes = cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss
	if runtime.GOOS != "darwin" {
		peakBytes <<= 10
	}
	return took, peakBytes, nil
}

func median(times []time.Duration) time.Duration {
	return slices.Sorted(slices.Values(times))[len(times)/2]
}
