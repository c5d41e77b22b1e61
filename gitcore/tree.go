package gitcore

import (
	"bytes"
	"encoding/hex"
	"fmt"
	"slices"
	"strings"
)

// Mode is the kind of a tree entry, as Git writes it.
type Mode string

// The modes that a tree holds.
const (
	ModeFile       Mode = "100644"
	ModeExecutable Mode = "100755"
	ModeSymlink    Mode = "120000"
	ModeSubmodule  Mode = "160000"
	ModeTree       Mode = "40000"
)

// Entry is what a tree holds at a path. The zero Entry is nothing.
type Entry struct {
	Mode Mode `json:"mode,omitempty"`
	ID   OID  `json:"id,omitempty"`
}

// Change is a file that differs between two trees.
type Change struct {
	Path     string
	Old, New Entry
}

// Paths lists the paths of changes.
func Paths(changes []Change) []string {
	paths := make([]string, len(changes))
	for i, change := range changes {
		paths[i] = change.Path
	}
	return paths
}

// row is a tree entry that still points into the tree's bytes. A directory's
// key ends in a slash, which makes plain string order Git's order.
type row struct{ key, mode, rawID string }

func (r row) entry() Entry { return Entry{Mode(r.mode), OID(hex.EncodeToString([]byte(r.rawID)))} }

func parseTree(object Object) ([]row, error) {
	if object.Type != "tree" || object.Data == nil {
		return nil, fmt.Errorf("tree %s: %w", object.ID, ErrMissing)
	}
	idSize := len(object.ID) / 2
	rows := make([]row, 0, object.Size/(idSize+12))
	for rest := string(object.Data); rest != ""; {
		header, after, _ := strings.Cut(rest, "\x00")
		mode, name, named := strings.Cut(header, " ")
		if !named || len(after) < idSize {
			return nil, fmt.Errorf("tree %s is malformed", object.ID)
		}
		if mode = strings.TrimPrefix(mode, "0"); Mode(mode) == ModeTree {
			name += "/"
		}
		rows = append(rows, row{name, mode, after[:idSize]})
		rest = after[idSize:]
	}
	return rows, nil
}

// readTrees reads trees in one exchange. An empty id is the empty tree.
func (r *Repo) readTrees(ids ...OID) ([][]row, error) {
	var names []string
	var slots []int
	for i, id := range ids {
		if id != "" {
			names, slots = append(names, string(id)), append(slots, i)
		}
	}
	trees := make([][]row, len(ids))
	err := r.ReadMany(names, func(i int, object Object) (err error) {
		if object.ID == "" {
			return fmt.Errorf("tree %s: %w", names[i], ErrMissing)
		}
		trees[slots[i]], err = parseTree(object)
		return err
	})
	return trees, err
}

// DiffTrees lists the files that differ between two trees, sorted by path. It
// reads only subtrees that differ, one level at a time. From the empty OID it
// lists a whole tree.
func (r *Repo) DiffTrees(from, to OID) ([]Change, error) {
	var changes []Change
	level := []Change{{Old: Entry{ID: from}, New: Entry{ID: to}}}
	for from != to && len(level) > 0 {
		ids := make([]OID, 0, 2*len(level))
		for _, dir := range level {
			ids = append(ids, dir.Old.ID, dir.New.ID)
		}
		trees, err := r.readTrees(ids...)
		if err != nil {
			return nil, err
		}
		var next []Change
		for i, dir := range level {
			diffRows(dir.Path, trees[2*i], trees[2*i+1], func(change Change) {
				if strings.HasSuffix(change.Path, "/") {
					next = append(next, change)
				} else {
					changes = append(changes, change)
				}
			})
		}
		level = next
	}
	slices.SortFunc(changes, func(a, b Change) int { return strings.Compare(a.Path, b.Path) })
	return changes, nil
}

func diffRows(prefix string, from, to []row, found func(Change)) {
	for len(from) > 0 || len(to) > 0 {
		switch {
		case len(to) == 0 || len(from) > 0 && from[0].key < to[0].key:
			found(Change{Path: prefix + from[0].key, Old: from[0].entry()})
			from = from[1:]
		case len(from) == 0 || to[0].key < from[0].key:
			found(Change{Path: prefix + to[0].key, New: to[0].entry()})
			to = to[1:]
		default:
			if from[0] != to[0] {
				found(Change{Path: prefix + to[0].key, Old: from[0].entry(), New: to[0].entry()})
			}
			from, to = from[1:], to[1:]
		}
	}
}

// EditTree returns the stored tree root with each change's New entry put at
// its Path; a zero New removes the file. Only the trees on the way are rewritten.
func (b *Batch) EditTree(root OID, changes []Change) (OID, error) {
	edited, err := b.editTree(root, changes)
	if err == nil && edited == "" {
		edited = b.add("tree", nil)
	}
	return edited, err
}

func (b *Batch) editTree(root OID, changes []Change) (OID, error) {
	trees, err := b.repo.readTrees(root)
	if err != nil {
		return "", err
	}
	rows := trees[0]
	edits := map[string]Entry{}
	below := map[string][]Change{}
	for _, change := range changes {
		if dir, rest, nested := strings.Cut(change.Path, "/"); nested {
			below[dir+"/"] = append(below[dir+"/"], Change{Path: rest, New: change.New})
		} else {
			edits[change.Path] = change.New
		}
	}
	for key, nested := range below {
		subtree, err := b.editTree(findRow(rows, key), nested)
		if err != nil {
			return "", err
		}
		edits[key] = Entry{ModeTree, subtree}
	}
	return b.writeRows(rows, edits)
}

func (b *Batch) writeRows(rows []row, edits map[string]Entry) (OID, error) {
	rows = slices.DeleteFunc(rows, func(r row) bool {
		if _, replaced := edits[r.key]; replaced {
			return true
		}
		// A name is a file or a directory, never both.
		if name, isDir := strings.CutSuffix(r.key, "/"); isDir {
			return edits[name].ID != ""
		}
		return edits[r.key+"/"].ID != ""
	})
	for key, entry := range edits {
		rawID, err := hex.DecodeString(string(entry.ID))
		if err != nil {
			return "", fmt.Errorf("tree entry %s: %w", key, err)
		}
		if entry.ID != "" {
			rows = append(rows, row{key, string(entry.Mode), string(rawID)})
		}
	}
	if len(rows) == 0 {
		return "", nil
	}
	slices.SortFunc(rows, func(a, b row) int { return strings.Compare(a.key, b.key) })
	var data bytes.Buffer
	for _, r := range rows {
		data.WriteString(r.mode)
		data.WriteByte(' ')
		data.WriteString(strings.TrimSuffix(r.key, "/"))
		data.WriteByte(0)
		data.WriteString(r.rawID)
	}
	return b.add("tree", data.Bytes()), nil
}

// EditTree is Batch.EditTree for a tree that is stored at once.
func (r *Repo) EditTree(root OID, changes []Change) (OID, error) {
	if len(changes) == 0 {
		return root, nil
	}
	batch := r.NewBatch()
	tree, err := batch.EditTree(root, changes)
	if err != nil {
		return "", err
	}
	return tree, batch.Flush()
}
