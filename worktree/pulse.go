package worktree

import (
	"os"
	"path/filepath"
	"sync"
	"time"

	"golang.org/x/sys/unix"
)

// A Pulse is a file that dates the runner's death, so that what a person edits
// afterwards is not taken for what an agent or a check left.
type Pulse string

const (
	pulseEvery = time.Second
	afterlife  = 5 * time.Second // for the last beat, and for the runner's children to be ended
)

// Beat touches the file now and then, until stop.
func (p Pulse) Beat() (stop func()) {
	over := make(chan struct{})
	var beating sync.WaitGroup
	beating.Go(func() {
		for {
			select {
			case <-over:
				return
			case <-time.After(pulseEvery):
				_ = os.WriteFile(string(p), nil, 0o666) // without it, more counts as the person's
			}
		}
	})
	return func() { close(over); beating.Wait() }
}

// AfterDeath tells the files below root that have changed since a pulse, begun at start, has stopped.
func (p Pulse) AfterDeath(start time.Time, root string) func(path string) bool {
	alive := start
	if info, err := os.Stat(string(p)); err == nil && info.ModTime().After(alive) {
		alive = info.ModTime()
	}
	return func(path string) bool { return changedAt(filepath.Join(root, path)).After(alive.Add(afterlife)) }
}

// changedAt goes by the directory for a file that is gone.
func changedAt(name string) time.Time {
	var info unix.Stat_t
	for unix.Lstat(name, &info) != nil && name != filepath.Dir(name) {
		name = filepath.Dir(name)
	}
	return time.Unix(info.Ctim.Unix())
}
