package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// A peer is another tool doing a row's job.
type peer struct {
	name    string
	program string  // below the directory of peers
	factor  float64 // how many times faster we must be
	prepare func(l *lab, program string) (call, error)
}

// timePeer returns 0 if the peer is not installed.
func (l *lab) timePeer(p peer) (time.Duration, error) {
	program, err := filepath.Abs(filepath.Join(l.peerDir, p.program))
	if _, missing := os.Stat(program); err != nil || missing != nil {
		return 0, err
	}
	c, err := p.prepare(l, program)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", p.name, err)
	}
	c.program = program
	took, _, err := l.time(c)
	return took, err
}

func (p peer) compare(theirs, ours time.Duration) string {
	if theirs == 0 {
		return p.name + " is not installed; see make bench-peers"
	}
	factor := float64(theirs) / float64(ours)
	return fmt.Sprintf("%s: %.1f ms, %.1f times ours (at least %g): %s", p.name, millis(theirs), factor, p.factor, verdict(factor >= p.factor))
}
