package protect

import (
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
)

// Fingerprint maps paths relative to a worktree's root to their state.
type Fingerprint map[string]FileState

// FileState holds what makes two files the same. Times are no part of it.
type FileState struct {
	Mode fs.FileMode `json:"mode"`
	Sum  string      `json:"sha256,omitempty"`
	Link string      `json:"link,omitempty"`
}

// Changed lists, in order, the paths that were added, removed or altered.
func Changed(before, after Fingerprint) []string { return changedKeys(before, after) }

func changedKeys[V comparable](before, after map[string]V) []string {
	var changed []string
	for key, was := range before {
		if is, ok := after[key]; !ok || is != was {
			changed = append(changed, key)
		}
	}
	for key := range after {
		if _, ok := before[key]; !ok {
			changed = append(changed, key)
		}
	}
	slices.Sort(changed)
	return changed
}

// Scan fingerprints the protected files in the worktree dir, ignored ones
// included, and what protected symlinks lead to inside it. It enters only
// directories that a pattern names, so a nested package.json is left to Git's
// list of changes.
func (p *Paths) Scan(dir string) (Fingerprint, error) {
	root, err := filepath.EvalSymlinks(dir)
	if err != nil {
		return nil, fmt.Errorf("scan protected files: %w", err)
	}
	s := scanner{paths: p, root: root, found: Fingerprint{}, followed: map[string]bool{}}
	if err := s.walk(".", "."); err != nil {
		return nil, fmt.Errorf("scan protected files: %w", err)
	}
	return s.found, nil
}

// A scanner matches the name by which a file is reached, and records it by
// where it is stored. The two differ behind a symlink.
type scanner struct {
	paths    *Paths
	root     string
	found    Fingerprint
	followed map[string]bool
}

func (s *scanner) walk(name, stored string) error {
	entries, err := os.ReadDir(filepath.Join(s.root, stored))
	if errors.Is(err, fs.ErrPermission) {
		s.found[stored] = FileState{Mode: fs.ModeDir}
		return nil
	}
	for _, entry := range entries {
		if entry.Name() != ".git" {
			err = errors.Join(err, s.visit(path.Join(name, entry.Name()), path.Join(stored, entry.Name()), entry.IsDir()))
		}
	}
	return err
}

func (s *scanner) visit(name, stored string, isDir bool) error {
	if isDir && s.paths.canHold(name) {
		return s.walk(name, stored)
	}
	if isDir || !s.paths.Protected(name) {
		return nil
	}
	state, err := stateOf(filepath.Join(s.root, stored))
	if err != nil {
		return err
	}
	s.found[stored] = state
	if state.Link == "" || s.followed[stored] {
		return nil
	}
	s.followed[stored] = true
	target, isDir, ok := s.linkTarget(stored)
	if !ok {
		return nil
	}
	return s.visit(name, target, isDir)
}

// linkTarget resolves a symlink, unless it dangles, loops or leaves the worktree.
func (s *scanner) linkTarget(link string) (target string, isDir, ok bool) {
	resolved, err := filepath.EvalSymlinks(filepath.Join(s.root, link))
	if err != nil {
		return "", false, false
	}
	info, err := os.Stat(resolved)
	target, ok = insideRoot(s.root, resolved)
	return target, err == nil && info.IsDir(), ok
}

// stateOf opens only regular files: reading a FIFO would never return.
func stateOf(name string) (FileState, error) {
	info, err := os.Lstat(name)
	if err != nil {
		return FileState{}, err
	}
	state := FileState{Mode: info.Mode()}
	switch {
	case info.Mode()&fs.ModeSymlink != 0:
		state.Link, err = os.Readlink(name)
	case info.Mode().IsRegular():
		state.Sum, err = sumOf(name)
	}
	if errors.Is(err, fs.ErrPermission) {
		return state, nil // the mode tells that story
	}
	return state, err
}

func sumOf(name string) (string, error) {
	file, err := os.Open(name)
	if err != nil {
		return "", err
	}
	defer file.Close()
	hash := sha256.New()
	_, err = io.Copy(hash, file)
	return hex.EncodeToString(hash.Sum(nil)), err
}
