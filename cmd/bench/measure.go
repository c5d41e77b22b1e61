package main

import (
	"cmp"
	"fmt"
	"runtime"
	"slices"
	"strings"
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
	cmd := l.git(c)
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

func (b budget) holds(m measurement) bool {
	return (b.bareStarts == 0 || m.bareStarts() <= b.bareStarts) &&
		(b.time == 0 || m.median <= b.time) &&
		(b.megabytes == 0 || m.peakBytes <= b.megabytes<<20)
}

func (b budget) String() string {
	var limits []string
	if b.bareStarts > 0 {
		limits = append(limits, fmt.Sprintf("%g bare starts", b.bareStarts))
	}
	if b.time > 0 {
		limits = append(limits, b.time.String())
	}
	if b.megabytes > 0 {
		limits = append(limits, fmt.Sprintf("%d MB", b.megabytes))
	}
	return strings.Join(limits, ", ")
}

func millis(d time.Duration) float64 { return d.Seconds() * 1e3 }

func megabytes(bytes int64) float64 { return float64(bytes) / (1 << 20) }

func verdict(holds bool) string {
	if holds {
		return "ok"
	}
	return "OVER"
}

func printHeader() {
	fmt.Printf("%-14s %10s %8s %7s %8s  %-21s %s\n", "row", "median ms", "bare ms", "ratio", "peak MB", "budget", "verdict")
}

func printRow(r row, m measurement) {
	fmt.Printf("%-14s %10.1f %8.1f %7.1f %8.1f  %-21s %s\n",
		r.name, millis(m.median), millis(m.bare), m.bareStarts(), megabytes(m.peakBytes), r.budget, verdict(r.budget.holds(m)))
	for i, p := range r.peers {
		fmt.Println("  " + p.compare(m.peers[i], m.median))
	}
}
