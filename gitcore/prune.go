package gitcore

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"syscall"
	"time"
)

// ErrPruned means that a `git gc` took objects before a ref pointed at them.
var ErrPruned = errors.New("a git gc removed objects that had just been written")

// GCWatch notices a `git gc` between the writing of objects and the move of a
// ref to them. With --prune=now it deletes such objects, however new they are.
type GCWatch struct {
	running  bool
	repacked int64 // every repack writes in objects/info
}

// WatchGC is called before the objects are written. It starts no process.
func (r *Repo) WatchGC() GCWatch {
	watch := GCWatch{running: r.gcRunning()}
	if info, err := os.Stat(filepath.Join(r.CommonDir, "objects", "info")); err == nil {
		watch.repacked = info.ModTime().UnixNano()
	}
	return watch
}

func (r *Repo) gcRunning() bool {
	file := filepath.Join(r.CommonDir, "gc.pid")
	if info, err := os.Stat(file); err != nil || time.Since(info.ModTime()) > 12*time.Hour { // as Git has it
		return false
	}
	data, err := os.ReadFile(file)
	var pid int
	var host string
	if _, scanErr := fmt.Sscan(string(data), &pid, &host); err != nil || scanErr != nil {
		return false
	}
	here, _ := os.Hostname()
	return host != here || !errors.Is(syscall.Kill(pid, 0), syscall.ESRCH)
}

// CollectedSince reports whether a gc has been at work since the watch began.
func (r *Repo) CollectedSince(watch GCWatch) bool { return watch.running || r.WatchGC() != watch }

const (
	keepReason = "sdj: written during a gc"
	keepFor    = 10 * time.Minute // far longer than a ref takes to move
)

// Secure is called just before a ref moves, here or on a remote. If a gc has been at work, it copies
// what the move adds into a kept pack, which no gc touches, or returns ErrPruned.
// Waiting instead would stall every write for as long as a large repack takes.
func (r *Repo) Secure(watch GCWatch, from, to OID) error {
	if to == "" || from == to || !r.CollectedSince(watch) {
		return nil
	}
	r.releaseKept()
	revisions := fmt.Appendln(nil, to)
	if from != "" {
		revisions = fmt.Appendf(revisions, "^%s\n", from)
	}
	pack, err := r.git("pack-objects", "--quiet", "--revs", "--stdout").input(revisions).output()
	if err != nil {
		return fmt.Errorf("%w: %w", ErrPruned, err)
	}
	return r.git("index-pack", "--stdin", "--keep="+keepReason).input(pack).run()
}

// releaseKept hands the packs of Secure over to Git. Any later gc sees their refs.
func (r *Repo) releaseKept() {
	if r.gcRunning() {
		return
	}
	dir := filepath.Join(r.CommonDir, "objects", "pack")
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		if info, err := entry.Info(); err != nil || filepath.Ext(path) != ".keep" || time.Since(info.ModTime()) < keepFor {
			continue
		}
		if reason, _ := os.ReadFile(path); string(reason) == keepReason+"\n" {
			_ = os.Remove(path) // else the next call does it
		}
	}
}
