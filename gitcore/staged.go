package gitcore

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Staged lists what the commit being made would change. Inside a hook that is
// what GIT_INDEX_FILE holds, which `commit -a` and `commit PATH` set. In a
// merge, what comes unchanged from the other side is left out.
func (r *Repo) Staged() ([]Change, error) {
	c := r.Here()
	if index := os.Getenv("GIT_INDEX_FILE"); index != "" {
		c = c.WithIndex(absolute(r.Root, index))
	}
	head, err := r.Resolve("HEAD")
	if err != nil {
		return nil, err
	}
	if head == "" {
		head = r.NewBatch().add("tree", nil) // Git knows the empty tree without storing it
	}
	changes, err := c.stagedSince(head)
	other := c.MergeHead()
	if err != nil || other == "" {
		return changes, err
	}
	againstOther, err := c.stagedSince(other)
	differing := Paths(againstOther)
	return slices.DeleteFunc(changes, func(change Change) bool {
		_, differs := slices.BinarySearch(differing, change.Path)
		return !differs
	}), err
}

func (c Checkout) stagedSince(id OID) ([]Change, error) {
	records, err := c.git("diff-index", "--cached", "-z", "--no-renames", "--no-abbrev", string(id), "--").records()
	var changes []Change
	for pair := range slices.Chunk(records[:len(records)&^1], 2) {
		fields := strings.Fields(pair[0][1:])
		changes = append(changes, Change{pair[1], rawEntry(fields[0], fields[2]), rawEntry(fields[1], fields[3])})
	}
	return changes, err
}

// InShadow reports whether the repository was opened through a Shadow.
func (r *Repo) InShadow() bool { return filepath.Base(r.GitDir) == shadowName }
