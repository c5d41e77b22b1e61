package torture

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

func (r *round) disturb() {
	pick(r, []func(){r.collectGarbage, r.holdLock, r.spoilCache, r.commitAsUser, r.editUserFiles, r.cancelOne})()
	r.total.disturbances.Add(1)
}

func (r *round) collectGarbage() {
	r.note("git gc")
	r.home.try("git", "gc", "--quiet", "--prune=now") // it may meet a lock
	r.note("git gc ended")
}

// GIT-003: nobody else's lock file is deleted.
func (r *round) holdLock() {
	name := pick(r, []string{"index", "HEAD", "packed-refs", "refs/heads/main", ledgerRef}) + ".lock"
	span := time.Duration(r.rand.IntN(80)) * time.Millisecond
	lock, err := os.OpenFile(r.path("repo/.git/"+name), os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return // another process has it
	}
	defer lock.Close()
	r.note("holding", name)
	time.Sleep(span)
	if err := os.Remove(lock.Name()); err != nil {
		r.Errorf("the user's lock was taken away: %v", err)
	}
}

// spoilCache ignores errors, since the runner replaces these files meanwhile.
func (r *round) spoilCache() {
	cache := r.path("repo/.git/sdj/cache")
	if r.oneIn(2) {
		r.note("deleting the cache")
		_ = os.RemoveAll(cache)
		return
	}
	r.note("truncating the cache")
	share := r.rand.Float64()
	_ = filepath.Walk(cache, func(path string, info fs.FileInfo, err error) error {
		if err == nil && !info.IsDir() {
			_ = os.Truncate(path, int64(share*float64(info.Size())))
		}
		return nil
	})
}

func (r *round) commitAsUser() {
	r.note("the user commits")
	r.saveUserFile("committed.txt")
	r.home.try("git", "commit", "-qm", "By the user", "--", "committed.txt") // it may meet a lock
	if r.remote {
		r.note("a colleague commits")
		tip := r.authority.git("rev-parse", "main")
		commit := r.authority.git("commit-tree", "-p", tip, "-m", "By a colleague", tip+"^{tree}")
		r.authority.try("git", "update-ref", "-m", "commit", "refs/heads/main", commit, tip) // it may lose to a runner
	}
}

// cancelOne counts a cancel under a remote only if it still stands after a sync.
func (r *round) cancelOne() {
	clone := pick(r, r.clones)
	doing := clone.tasksThatAre("doing")
	if len(doing) == 0 {
		return
	}
	id := pick(r, doing).ID
	r.note(clone.name, "cancel", id)
	if !clone.try(r.binary, "cancel", id) || !clone.current() {
		return
	}
	if !r.remote || slices.ContainsFunc(clone.tasksThatAre("cancelled"), func(t task) bool { return t.ID == id }) {
		r.cancelled = append(r.cancelled, id)
	}
}

func (r *round) editUserFiles() {
	for name := range strings.FieldsSeq("dirty.txt untracked.txt ignored.txt") {
		r.saveUserFile(name)
	}
}

func (r *round) saveUserFile(name string) {
	r.checkUserFiles()
	r.userFiles[name] = fmt.Sprintln("the user's", r.rand.Uint64())
	r.write("repo/"+name, r.userFiles[name])
}
