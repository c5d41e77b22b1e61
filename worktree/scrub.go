package worktree

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"

	"sdj/gitcore"
)

// stamps tell by path whether files have changed, without reading them.
type stamps map[string]string

func stampOf(info fs.FileInfo) string {
	if info.IsDir() {
		return "dir"
	}
	return fmt.Sprintf("%o %d %d", info.Mode(), info.Size(), info.ModTime().UnixNano())
}

// newerThan lists, in order, the paths that old lacks or has otherwise.
func (s stamps) newerThan(old stamps) (paths []string) {
	for name, stamp := range s {
		if old[name] != stamp {
			paths = append(paths, name)
		}
	}
	slices.Sort(paths)
	return paths
}

// walk visits everything in a worktree but its .git file, a directory before
// what it holds. The mode is the index's, ModeTree on the way to a tracked
// path and empty for anything else.
func walk(c gitcore.Checkout, visit func(name string, mode gitcore.Mode, info fs.FileInfo) error) error {
	modes, err := c.Indexed()
	if err != nil {
		return err
	}
	dirs := map[string]bool{".": true}
	for name := range modes {
		for dir := path.Dir(name); !dirs[dir]; dir = path.Dir(dir) {
			dirs[dir] = true
		}
	}
	return fs.WalkDir(os.DirFS(c.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || name == ".git" {
			return err
		}
		info, err := entry.Info()
		if err != nil {
			return err
		}
		if dirs[name] {
			return visit(name, gitcore.ModeTree, info)
		}
		return visit(name, modes[name], info)
	})
}

func stampUntracked(c gitcore.Checkout) (stamps, error) {
	found := stamps{}
	return found, walk(c, func(name string, mode gitcore.Mode, info fs.FileInfo) error {
		if mode == "" {
			found[name] = stampOf(info)
		}
		return nil
	})
}

// scrub removes all that a new checkout would not have, but for the untracked
// files in keep, and reports whether those are all there, unchanged. `git
// clean` would leave a .git in a tracked directory, and any permissions. The
// next checkout writes the tracked files that go.
func scrub(c gitcore.Checkout, keep stamps) (intact bool, err error) {
	fresh, err := probe(c)
	if err != nil {
		return false, err
	}
	usual, kept := fresh.Mode().Perm(), 0
	err = walk(c, func(name string, mode gitcore.Mode, info fs.FileInfo) error {
		full := filepath.Join(c.Dir, name)
		switch {
		case mode == "" && keep[name] != "" && keep[name] == stampOf(info):
			kept++
			return nil
		case info.IsDir() && (mode == gitcore.ModeTree || mode == gitcore.ModeSubmodule):
			if info.Mode().Perm() == usual {
				return nil
			}
			return os.Chmod(full, usual|info.Mode()&fs.ModeSetgid)
		case asCheckedOut(mode, info.Mode(), usual):
			return nil
		}
		if err := gitcore.RemoveAll(full); err != nil || !info.IsDir() {
			return err
		}
		return fs.SkipDir
	})
	return kept == len(keep), err
}

func asCheckedOut(mode gitcore.Mode, onDisk, usual fs.FileMode) bool {
	switch mode {
	case gitcore.ModeFile:
		return onDisk == usual&0o666
	case gitcore.ModeExecutable:
		return onDisk == usual
	}
	return mode == gitcore.ModeSymlink && onDisk&fs.ModeSymlink != 0
}

// probe describes a file made now: by the umask, and by the file system's own clock.
func probe(c gitcore.Checkout) (fs.FileInfo, error) {
	name := filepath.Join(c.GitDir, "sdj-probe")
	_ = os.Remove(name) // a crash may have left it
	if err := os.WriteFile(name, nil, 0o777); err != nil {
		return nil, err
	}
	info, err := os.Stat(name)
	return info, errors.Join(err, os.Remove(name))
}
