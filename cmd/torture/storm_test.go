package torture

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
)

// storm starts and kills one runner after another, until they run out of work.
func (r *round) storm() {
	for idle, n := 0, 0; idle < 2 && n < 25; n++ {
		if !r.killOne(r.nextCommand()) {
			idle++
		}
		r.ledgerTips = append(r.ledgerTips, r.git("rev-parse", ledgerRef))
	}
}

func (r *round) nextCommand() []string {
	if r.rand.IntN(10) == 0 {
		if done := slices.DeleteFunc(r.tasks(), func(t task) bool { return t.State != "done" }); len(done) > 0 {
			return []string{"undo", pick(r, done).ID, "--cascade", "--reason", "On second thought"}
		}
	}
	return []string{"run"}
}

// killOne reports whether the command was still alive when the signal came.
func (r *round) killOne(args []string) bool {
	r.note(args...)
	cmd := r.command(r.Context(), r.binary, args...)
	cmd.Stdout, cmd.Stderr = r.diary, r.diary
	if r.rand.IntN(5) == 0 {
		r.note("with a failing git")
		cmd.Env = append(slices.Clone(r.env), "PATH="+r.path("tools")+":"+os.Getenv("PATH"))
	}
	life := time.Duration(5+r.rand.IntN(300)) * time.Millisecond
	r.must(cmd.Start())
	timer := time.AfterFunc(life, func() { _ = cmd.Process.Kill() }) // it may have ended
	defer timer.Stop()
	if r.rand.IntN(3) > 0 {
		time.Sleep(time.Duration(r.rand.Int64N(int64(life))))
		pick(r, []func(){r.collectGarbage, r.holdLock, r.spoilCache, r.commitAsUser, r.editUserFiles})()
		r.total.disturbances.Add(1)
	}
	_ = cmd.Wait() // the status is read below
	r.note(cmd.ProcessState.String())
	killed := cmd.ProcessState.Sys().(syscall.WaitStatus).Signal() == syscall.SIGKILL
	if killed {
		r.total.kills.Add(1)
	}
	return killed
}

func (r *round) collectGarbage() {
	r.note("git gc")
	_ = r.try("gc", "--quiet", "--prune=now") // it may meet a lock
	r.note("git gc ended")
}

// GIT-003: nobody else's lock file is deleted.
func (r *round) holdLock() {
	name := pick(r, []string{"index", "HEAD", "packed-refs", "refs/heads/main", ledgerRef}) + ".lock"
	held := time.Duration(r.rand.IntN(80)) * time.Millisecond
	lock, err := os.OpenFile(r.path("repo/.git/"+name), os.O_CREATE|os.O_EXCL, 0o644)
	if err != nil {
		return // another process has it
	}
	defer lock.Close()
	r.note("holding", name)
	time.Sleep(held)
	if err := os.Remove(lock.Name()); err != nil {
		r.Errorf("the user's lock was taken away: %v", err)
	}
}

// spoilCache ignores errors, since the runner replaces these files meanwhile.
func (r *round) spoilCache() {
	cache := r.path("repo/.git/sdj/cache")
	if r.rand.IntN(2) == 0 {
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
	_ = r.try("commit", "-qm", "By the user", "--", "committed.txt") // it may meet a lock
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
