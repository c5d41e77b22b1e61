package events

import (
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"sdj/gitcore"
)

// errOvertaken is a lost race for the ledger's own ref. A caller's race for
// another ref, inside a transaction, is not ours to retry.
var errOvertaken = errors.New("another writer came first")

// store is the ledger's ref and the objects behind it.
type store struct {
	repo *gitcore.Repo
	ref  string
	gc   gitcore.GCWatch // since the current write began
}

// head is zero before the first write. Git answers "missing" for that, for a
// lost commit and for a broken ref alike.
func (s *store) head() (gitcore.Commit, error) {
	head, err := s.repo.ReadCommit(s.ref)
	if err == nil && head.ID == "" {
		var exists bool
		if exists, err = s.refExists(); exists {
			// The first write may have come in between.
			if head, err = s.repo.ReadCommit(s.ref); err == nil && head.ID == "" {
				return head, s.lost(errors.New("its ref leads to no commit"))
			}
		}
	}
	if err != nil {
		return head, fmt.Errorf("read the ledger: %w", err)
	}
	return head, nil
}

func (s *store) refExists() (bool, error) {
	// Git lists no ref whose file a power cut has emptied.
	if info, err := os.Lstat(filepath.Join(s.repo.CommonDir, s.ref)); err == nil && !info.IsDir() {
		return true, nil
	}
	refs, err := s.repo.Refs(s.ref)
	return slices.ContainsFunc(refs, func(ref gitcore.Ref) bool { return ref.Name == s.ref }), err
}

// lost explains damage below the ledger, which no repair of ours can mend.
func (s *store) lost(cause error) error {
	return fmt.Errorf("STA-001: the repository has lost part of the ledger %s: %w; `git fsck` shows what is left. "+
		"Restore it from a backup or, if a remote has it, delete the ref and run `git sdj sync`", s.ref, cause)
}

// entries lists the files below a directory, by their full paths.
func (s *store) entries(tree gitcore.OID, dir string) (map[string]gitcore.Entry, error) {
	if tree == "" {
		return nil, nil
	}
	subtree, err := s.repo.Resolve(string(tree) + ":" + dir)
	if err != nil {
		return nil, err
	}
	changes, err := s.repo.DiffTrees("", subtree)
	entries := make(map[string]gitcore.Entry, len(changes))
	for _, change := range changes {
		entries[dir+"/"+change.Path] = change.New
	}
	return entries, err
}

// names says what to ask Git for. It walks the trees anew for each tree:path,
// so for more than a few files it pays to find their ids first.
func (s *store) names(tree gitcore.OID, paths []string) (names []string, err error) {
	const few = 8
	ids := make([]gitcore.OID, len(paths))
	if len(paths) > few {
		if ids, err = s.repo.FindFiles(tree, paths); err != nil {
			return nil, fmt.Errorf("read the ledger: %w", err)
		}
	}
	for i, id := range ids {
		if id == "" {
			id = tree + ":" + gitcore.OID(paths[i])
		}
		names = append(names, string(id))
	}
	return names, nil
}

// read returns files that must exist.
func (s *store) read(tree gitcore.OID, paths []string) (files, error) {
	names, err := s.names(tree, paths)
	if err != nil {
		return nil, err
	}
	contents := make(files, len(paths))
	err = s.repo.ReadMany(names, func(i int, object gitcore.Object) error {
		if object.ID == "" {
			return fmt.Errorf("read %s from the ledger: %w; check it with `git sdj fsck`", paths[i], gitcore.ErrMissing)
		}
		contents[paths[i]] = bytes.Clone(object.Data)
		return nil
	})
	return contents, err
}

// contents reads what the fold needs of each entry. Anything but a plain file
// of a legal size reads as empty, and so as malformed.
func (s *store) contents(entries []gitcore.Change) (files, error) {
	contents := make(files, len(entries))
	var names, paths []string
	for _, entry := range entries {
		contents[entry.Path] = nil
		if kind := locate(entry.Path).kind; kind != planFile && kind != strayFile && entry.New.Mode == gitcore.ModeFile {
			names, paths = append(names, string(entry.New.ID)), append(paths, entry.Path)
		}
	}
	err := s.repo.ReadMany(names, func(i int, object gitcore.Object) error {
		if object.ID == "" {
			return fmt.Errorf("%s: %w", paths[i], gitcore.ErrMissing)
		}
		if object.Size <= maxFileBytes {
			contents[paths[i]] = bytes.Clone(object.Data)
		}
		return nil
	})
	return contents, err
}

func (s *store) content(file string, entry gitcore.Entry) ([]byte, error) {
	contents, err := s.contents([]gitcore.Change{{Path: file, New: entry}})
	return contents[file], err
}

// build stores new files and other changes as a commit on parent, and moves no ref.
func (s *store) build(parent gitcore.Commit, written files, changes []gitcore.Change, message string) (gitcore.Commit, error) {
	batch := s.repo.NewBatch()
	for file, content := range written {
		changes = append(changes, gitcore.Change{Path: file, New: gitcore.Entry{Mode: gitcore.ModeFile, ID: batch.Blob(content)}})
	}
	tree, err := batch.EditTree(parent.Tree, changes)
	if err != nil {
		return parent, err
	}
	id, err := batch.Commit(gitcore.NewCommit{Tree: tree, Parents: []gitcore.OID{parent.ID}, Message: message})
	if err != nil {
		return parent, err
	}
	return gitcore.Commit{ID: id, Tree: tree, Parents: []gitcore.OID{parent.ID}}, batch.Flush()
}

// move sets the ledger's ref by compare-and-swap, and other refs along with it.
func (s *store) move(from, to gitcore.OID, along ...gitcore.RefUpdate) error {
	err := s.repo.UpdateRefs(append(along, gitcore.RefUpdate{Name: s.ref, Old: from, New: to, Written: &s.gc})...)
	if errors.Is(err, gitcore.ErrRefMoved) || errors.Is(err, gitcore.ErrPruned) {
		return errOvertaken
	}
	return err
}
