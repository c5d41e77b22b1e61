package main

import (
	"fmt"
	"strings"
	"time"
)

// A budget's zero fields set no limit.
type budget struct {
	bareStarts float64
	time       time.Duration
	megabytes  int64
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
