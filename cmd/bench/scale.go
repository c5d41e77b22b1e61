package main

import (
	"fmt"
	"os"
	"time"
)

const scale = 10

func (l *lab) newLargerLab() (*lab, error) {
	opts, dir := l.options, l.path("larger")
	opts.tasks, opts.events = scale*opts.tasks, scale*opts.events
	if err := os.Mkdir(dir, 0o755); err != nil {
		return nil, err
	}
	return newLab(dir, opts)
}

// scaled makes a row that alternates r between the ledger and one ten times its size.
func scaled(r row) row {
	limit := float64(scale)
	if r.smallWrite {
		limit = 3
	}
	return row{name: fmt.Sprintf("%s-%dx", r.name, scale), report: func(l *lab, name string) error {
		small, large, err := l.measureScaled(r)
		if err != nil {
			return err
		}
		slower, bigger := float64(large.median)/float64(small.median), float64(large.peakBytes)/float64(small.peakBytes)
		fmt.Printf("%-14s %.1f ms, %.1f times (at most %g); %.1f MB, %.1f times (at most %d): %s\n",
			name, millis(large.median), slower, limit, megabytes(large.peakBytes), bigger, scale, verdict(slower <= limit && bigger <= scale))
		return nil
	}}
}

func (l *lab) measureScaled(r row) (small, large measurement, err error) {
	larger, err := l.larger()
	if err != nil {
		return small, large, err
	}
	var times [2][]time.Duration
	var peaks [2]int64
	for range 1 + max(1, l.runsOf(r)/2) {
		for i, in := range []*lab{l, larger} {
			c, err := r.prepare(in)
			if err != nil {
				return small, large, err
			}
			took, bytes, err := in.time(c)
			if err != nil {
				return small, large, err
			}
			times[i], peaks[i] = append(times[i], took), max(peaks[i], bytes)
		}
	}
	return measurement{median: median(times[0][1:]), peakBytes: peaks[0]}, measurement{median: median(times[1][1:]), peakBytes: peaks[1]}, nil
}
