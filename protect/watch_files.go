package protect

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"sdj/gitcore"
)

// maxWatchedFile is the largest file of which a Watch keeps the content.
const maxWatchedFile = 32 << 20

// fileSet is the baseline of some files and directories, by absolute path.
type fileSet struct {
	// roots also holds what the baseline's symlinks lead to. A later symlink is
	// reported but never followed, so no undo command removes what it points at.
	roots    []string
	states   Fingerprint
	contents map[string][]byte
	meaning  meaning // nil: every byte counts

	repo    *gitcore.Repo
	tracked map[string]bool // by the user's checkout
	head    gitcore.OID     // of that checkout, at the start
}

// A meaning is what counts of a file's content.
type meaning = func(name string, content []byte) string

func newFileSet(repo *gitcore.Repo) *fileSet {
	return &fileSet{states: Fingerprint{}, contents: map[string][]byte{}, repo: repo, tracked: map[string]bool{}}
}

func recordFiles(repo *gitcore.Repo, roots ...string) (*fileSet, error) {
	s := newFileSet(repo)
	s.roots = slices.Compact(slices.Clone(roots))
	for i := 0; i < len(s.roots); i++ {
		if err := walkFiles(s.roots[i], s.record); err != nil {
			return nil, err
		}
	}
	s.noteTracked()
	return s, nil
}

func (s *fileSet) record(name string, state FileState) {
	s.states[name] = state
	if info, err := os.Lstat(name); err == nil && state.Sum != "" && info.Size() <= maxWatchedFile {
		if content, err := os.ReadFile(name); err == nil {
			s.contents[name] = content
		}
	}
	if dir, err := filepath.EvalSymlinks(filepath.Dir(name)); err == nil && state.Link != "" {
		if target := resolve(dir, state.Link); !slices.Contains(s.roots, target) {
			s.roots = append(s.roots, target)
		}
	}
}

// walkFiles visits everything at or below root but readable directories.
func walkFiles(root string, visit func(name string, state FileState)) error {
	return filepath.WalkDir(root, func(name string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() {
			return nil
		}
		var state FileState
		if err == nil {
			state, err = stateOf(name)
		}
		switch {
		case isMissing(err):
		case err == nil || errors.Is(err, fs.ErrPermission):
			visit(name, state)
		default:
			return err
		}
		return nil
	})
}

// settled is the present state, once Git has had time to finish changing the checkout.
func (s *fileSet) settled() (Fingerprint, error) {
	for deadline := time.Now().Add(settleTime); ; time.Sleep(settlePoll) {
		now := Fingerprint{}
		for _, root := range s.roots {
			if err := walkFiles(root, func(name string, state FileState) { now[name] = state }); err != nil {
				return nil, err
			}
		}
		if !s.followCheckout(now) || time.Now().After(s.extended(deadline)) {
			return now, nil
		}
	}
}

func (s *fileSet) compare(r *report) error {
	now, err := s.settled()
	if err != nil {
		return err
	}
	// A directory sorts before its files, so what took its place goes first.
	for _, name := range Changed(s.states, now) {
		was, existed := s.states[name]
		is, exists := now[name]
		switch {
		case s.meansTheSame(name, is):
		case exists && is == FileState{}:
			r.change(name, "can no longer be read")
			r.undo("chmod", "u+rwx", name)
		case !existed:
			r.change(name, "was added")
			r.undo("rm", "-f", name)
		default:
			r.change(name, describeChange(was, is, exists))
			s.restore(r, name)
		}
	}
	return nil
}

func (s *fileSet) meansTheSame(name string, is FileState) bool {
	if s.meaning == nil || is.Link != "" || s.states[name].Link != "" {
		return false
	}
	now, err := readConfig(name)
	return err == nil && s.meaning(name, now.content) == s.meaning(name, s.contents[name])
}

func describeChange(was, is FileState, exists bool) string {
	switch {
	case !exists:
		return "was removed"
	case was.Sum == is.Sum && was.Link == is.Link:
		return fmt.Sprintf("mode was %v, is now %v", was.Mode, is.Mode)
	case is.Link != "":
		return "now links to " + shellLine(is.Link)
	}
	return "content changed"
}

func (s *fileSet) restore(r *report, name string) {
	was := s.states[name]
	content, kept := s.contents[name]
	if !kept && was.Link == "" {
		r.change(name, "no copy of the original was kept; install it again")
		return
	}
	if kept {
		r.restore(name, content, was.Mode)
		return
	}
	r.makeRoom(name)
	r.undo("ln", "-sf", "--", was.Link, name)
}
