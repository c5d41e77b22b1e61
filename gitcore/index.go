package gitcore

import (
	"os"
	"strings"
)

// Status is how a checkout's files differ from its index and HEAD.
type Status struct {
	Changed    []string // modified or untracked files
	Untracked  []string // those of Changed that the index lacks
	Unmerged   []string // those of Changed that have conflicts
	Deleted    []string
	Staged     []string // the index differs from HEAD
	Ignored    []string // a directory ends in a slash
	Unreadable []string // directories, whose files Git passes over
	Nested     []string // repositories that are no submodule, and submodules at another commit
}

// Status never starts git inside a submodule, whose configuration an agent
// may have written.
func (c Checkout) Status() (Status, error) {
	var warnings string
	cmd := c.git("status", "--porcelain=v2", "-z", "--untracked-files=all", "--ignored=matching", "--no-renames", "--ignore-submodules=dirty")
	cmd.warnings = &warnings
	records, err := cmd.records()
	var status Status
	for line := range strings.Lines(warnings) {
		if rest, ok := strings.CutPrefix(line, "warning: could not open directory '"); ok {
			dir, _, _ := strings.Cut(rest, "'"+permissionDenied)
			status.Unreadable = append(status.Unreadable, dir)
		}
	}
	for _, record := range records {
		status.add(record)
	}
	return status, err
}

func (s *Status) add(record string) {
	kind, rest, _ := strings.Cut(record, " ")
	switch kind {
	case "!":
		s.Ignored = append(s.Ignored, rest)
	case "?":
		if dir, isRepository := strings.CutSuffix(rest, "/"); isRepository {
			s.Nested = append(s.Nested, dir)
		} else {
			s.Changed, s.Untracked = append(s.Changed, rest), append(s.Untracked, rest)
		}
	case "u":
		path := strings.SplitN(rest, " ", 10)[9]
		s.Changed, s.Unmerged = append(s.Changed, path), append(s.Unmerged, path)
	case "1":
		fields := strings.SplitN(rest, " ", 8)
		staged, unstaged, modeOnDisk, path := fields[0][0], fields[0][1], Mode(fields[4]), fields[7]
		if staged != '.' {
			s.Staged = append(s.Staged, path)
		}
		switch {
		case unstaged == '.':
		case unstaged == 'D':
			s.Deleted = append(s.Deleted, path)
		case modeOnDisk == ModeSubmodule:
			s.Nested = append(s.Nested, path)
		default:
			s.Changed = append(s.Changed, path)
		}
	}
}

// Dirty reports whether any file that Git would track differs from the index.
func (s Status) Dirty() bool { return len(s.Changed)+len(s.Deleted) > 0 }

// Stage brings the index up to date with the files that status names.
func (c Checkout) Stage(status Status) error {
	if len(status.Deleted) > 0 {
		if err := c.git("update-index", "--force-remove", "-z", "--stdin").input(joinNUL(status.Deleted)).run(); err != nil {
			return err
		}
	}
	if len(status.Changed) == 0 {
		return nil
	}
	return c.git("update-index", "--add", "--remove", "--replace", "-z", "--stdin").input(joinNUL(status.Changed)).run()
}

// WriteTree stores the index as a tree.
func (c Checkout) WriteTree() (OID, error) {
	id, err := c.git("write-tree").line()
	return OID(id), err
}

// LoadIndex replaces the index with the trees laid over each other. It trusts
// nothing that the old index said about the files.
func (c Checkout) LoadIndex(trees ...OID) error {
	args := []string{"read-tree"}
	for _, tree := range trees {
		args = append(args, string(tree))
	}
	return c.git(args...).run()
}

// ResetIndex makes the index hold tree, and leaves the files alone.
func (c Checkout) ResetIndex(tree OID) error {
	return c.git("read-tree", "--reset", string(tree)).run()
}

// ResetFiles makes the index, and the files that it knows, hold tree.
func (c Checkout) ResetFiles(tree OID) error {
	return c.git("read-tree", "--reset", "-u", string(tree)).run()
}

// Unindexed lists everything on disk that the index lacks, ignored files and
// empty directories included. A whole directory is one entry ending in a slash.
func (c Checkout) Unindexed() ([]string, error) {
	return c.git("ls-files", "-z", "--others", "--directory").records()
}

// UntrackedMatching lists the untracked files that patterns in .gitignore syntax name.
func (c Checkout) UntrackedMatching(patterns []string) ([]string, error) {
	args := []string{"ls-files", "-z", "--others", "--ignored"}
	for _, pattern := range patterns {
		args = append(args, "--exclude="+pattern)
	}
	return c.git(args...).records()
}

// Indexed gives the mode of every path in the index.
func (c Checkout) Indexed() (map[string]Mode, error) {
	records, err := c.git("ls-files", "-z", "--stage").records()
	modes := make(map[string]Mode, len(records))
	for _, record := range records {
		about, path, _ := strings.Cut(record, "\t")
		mode, _, _ := strings.Cut(about, " ")
		modes[path] = Mode(mode)
	}
	return modes, err
}

// RestoreMissing writes files from the index, and overwrites none.
func (c Checkout) RestoreMissing(paths []string) error {
	if len(paths) == 0 {
		return nil
	}
	return c.git("checkout-index", "--quiet", "-z", "--stdin").input(joinNUL(paths)).run()
}

// CopyIndex copies an index file with its time, by which Git knows which
// entries it may trust.
func CopyIndex(from, to string) error {
	info, err := os.Stat(from)
	if err != nil {
		return err
	}
	data, err := os.ReadFile(from)
	if err != nil {
		return err
	}
	if err := ReplaceFile(to, data); err != nil {
		return err
	}
	return os.Chtimes(to, info.ModTime(), info.ModTime())
}

// AsCheckedOut is the content that a checkout writes for a blob at a path, after filters and line endings.
func (c Checkout) AsCheckedOut(path string, blob OID) ([]byte, error) {
	return c.git("cat-file", "--filters", "--path="+path, string(blob)).output()
}

// Export writes files from the index below another directory.
func (c Checkout) Export(paths []string, dir string) error {
	return c.git("checkout-index", "--force", "--prefix="+dir+"/", "-z", "--stdin").input(joinNUL(paths)).run()
}
