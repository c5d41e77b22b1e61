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

// hookFiles is the baseline of the hooks directories, by absolute path.
type hookFiles struct {
	// roots also holds what the baseline's symlinks lead to. A later symlink is
	// reported but never followed, so no undo command removes what it points at.
	roots    []string
	states   Fingerprint
	contents map[string][]byte
	meaning  func(name string, content []byte) string // nil: every byte counts

	repo    *gitcore.Repo
	tracked map[string]bool // by the user's checkout
	head    gitcore.OID     // of that checkout, at the start
}

func recordHooks(repo *gitcore.Repo, dirs ...string) (*hookFiles, error) {
	h := &hookFiles{roots: slices.Compact(dirs), states: Fingerprint{}, contents: map[string][]byte{}, repo: repo, tracked: map[string]bool{}}
	for i := 0; i < len(h.roots); i++ {
		if err := walkFiles(h.roots[i], h.record); err != nil {
			return nil, err
		}
	}
	h.noteTracked()
	return h, nil
}

func (h *hookFiles) record(name string, state FileState) {
	h.states[name] = state
	if info, err := os.Lstat(name); err == nil && state.Sum != "" && info.Size() <= maxWatchedFile {
		if content, err := os.ReadFile(name); err == nil {
			h.contents[name] = content
		}
	}
	if dir, err := filepath.EvalSymlinks(filepath.Dir(name)); err == nil && state.Link != "" {
		if target := resolve(dir, state.Link); !slices.Contains(h.roots, target) {
			h.roots = append(h.roots, target)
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
func (h *hookFiles) settled() (Fingerprint, error) {
	for deadline := time.Now().Add(settleTime); ; time.Sleep(settlePoll) {
		now := Fingerprint{}
		for _, root := range h.roots {
			if err := walkFiles(root, func(name string, state FileState) { now[name] = state }); err != nil {
				return nil, err
			}
		}
		if !h.followCheckout(now) || time.Now().After(h.extended(deadline)) {
			return now, nil
		}
	}
}

func (h *hookFiles) compare(r *report) error {
	now, err := h.settled()
	if err != nil {
		return err
	}
	// A directory sorts before its files, so what took its place goes first.
	for _, name := range Changed(h.states, now) {
		was, existed := h.states[name]
		is, exists := now[name]
		switch {
		case h.meansTheSame(name, is):
		case exists && is == FileState{}:
			r.change(name, "can no longer be read")
			r.undo("chmod", "u+rwx", name)
		case !existed:
			r.change(name, "was added")
			r.undo("rm", "-f", name)
		default:
			r.change(name, describeChange(was, is, exists))
			h.restore(r, name)
		}
	}
	return nil
}

func (h *hookFiles) meansTheSame(name string, is FileState) bool {
	if h.meaning == nil || is.Link != "" || h.states[name].Link != "" {
		return false
	}
	now, err := readConfig(name)
	return err == nil && h.meaning(name, now.content) == h.meaning(name, h.contents[name])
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

func (h *hookFiles) restore(r *report, name string) {
	was := h.states[name]
	content, kept := h.contents[name]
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
