package main

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"sync"
	"time"
)

const (
	peerLimit      = time.Minute
	slowPeerRounds = 3
)

// A peer is another tool doing a row's job.
type peer struct {
	name    string
	program string  // below the directory of peers
	factor  float64 // how many times faster we must be; 0 sets no budget
	slow    bool    // takes seconds, and so only joins a few rounds
	prepare func(l *lab) (call, error)
}

// isolation is the prefix that leaves a command no network and no process that outlives it, where the system can.
var isolation = sync.OnceValue(func() []string {
	flags := []string{"-rnpf", "--kill-child", "--mount-proc"}
	if exec.Command("unshare", append(flags, "true")...).Run() != nil {
		fmt.Fprintln(os.Stderr, "No namespaces here: only their settings keep the peers offline.")
		return nil
	}
	return append([]string{"unshare"}, flags...)
})

// joins says whether the peer runs in a round. Round 0 only warms up.
func (p peer) joins(l *lab, round int) bool {
	if _, err := os.Stat(filepath.Join(l.peerDir, p.program)); err != nil {
		return false
	}
	return !p.slow || round > 0 && round <= min(slowPeerRounds, l.slowRuns())
}

func (l *lab) timePeer(p peer) (time.Duration, error) {
	program, err := filepath.Abs(filepath.Join(l.peerDir, p.program))
	if err != nil {
		return 0, err
	}
	c, err := p.prepare(l)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", p.name, err)
	}
	words := slices.Concat(isolation(), []string{program}, c.args)
	c.program, c.args, c.limit = words[0], words[1:], peerLimit
	start := time.Now()
	took, _, err := l.time(c)
	if time.Since(start) >= peerLimit {
		return peerLimit, nil
	}
	return took, err
}

func (p peer) compare(times []time.Duration, ours time.Duration) string {
	if len(times) == 0 {
		return p.name + " is not installed; see make bench-peers"
	}
	theirs := median(times)
	factor := float64(theirs) / float64(ours)
	line := fmt.Sprintf("%s: %.1f ms, %.1f times ours", p.name, millis(theirs), factor)
	if theirs == peerLimit {
		line += ", stopped unfinished"
	}
	if p.factor > 0 {
		line += fmt.Sprintf(" (at least %g): %s", p.factor, verdict(factor >= p.factor))
	}
	return line
}
