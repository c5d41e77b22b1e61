package confine

import (
	"os"
	"path/filepath"
	"slices"
	"syscall"

	"sdj/gitcore"
)

// The rights to make and remove an empty directory also let a command rename a
// full one, within its parent. A writable directory could so take the name of
// one that holds settings. Landlock cannot forbid that, so it is looked for.

// pinned holds the directories directly below a Sandbox's Locks. They stay
// open, so that a new directory cannot get the inode of one of them.
type pinned []*os.File

func (s *Sandbox) pin() (dirs pinned) {
	if s == nil {
		return nil
	}
	for _, parent := range s.Locks {
		for _, name := range namesIn(parent) {
			if dir, err := os.OpenFile(name, os.O_RDONLY|syscall.O_DIRECTORY|syscall.O_NOFOLLOW, 0); err == nil {
				dirs = append(dirs, dir)
			}
		}
	}
	return dirs
}

func (dirs pinned) close() {
	for _, dir := range dirs {
		dir.Close()
	}
}

func (dirs pinned) checkNames() error {
	for _, dir := range dirs {
		was, _ := dir.Stat() // nil is the same file as no other
		isAt := func(name string) bool {
			is, err := os.Lstat(name)
			return err == nil && os.SameFile(was, is)
		}
		if isAt(dir.Name()) {
			continue
		}
		siblings := namesIn(filepath.Dir(dir.Name()))
		if i := slices.IndexFunc(siblings, isAt); i >= 0 {
			return gitcore.Refuse("SEC-001", "%q was renamed to %q while an agent ran; check what it holds and move it back before you start that CLI again",
				dir.Name(), siblings[i])
		}
	}
	return nil
}

func namesIn(dir string) (names []string) {
	entries, _ := os.ReadDir(dir) // one that is missing grants nothing
	for _, entry := range entries {
		names = append(names, filepath.Join(dir, entry.Name()))
	}
	return names
}
