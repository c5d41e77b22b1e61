package gitcore

import (
	"fmt"
	"io"
	"slices"
)

// Merge is the outcome of merging two commits. With conflicts, Tree holds the
// files with their conflict markers.
type Merge struct {
	Tree       OID
	Conflicted bool
	Files      []string // the conflicted paths
}

// MergeTree merges two commits without a checkout.
func (r *Repo) MergeTree(ours, theirs OID) (Merge, error) {
	args := []string{"merge-tree", "--write-tree", "-z", "--name-only", "--no-messages", string(ours), string(theirs)}
	merge := r.git(args...)
	if r.Root != "" {
		merge = r.Here().git(args...) // for the merge drivers that .gitattributes names
	}
	records, err := merge.records()
	if len(records) == 0 || err != nil && !exitedWith(err, 1) {
		return Merge{}, err
	}
	files := slices.DeleteFunc(records[1:], func(path string) bool { return path == "" })
	return Merge{Tree: OID(records[0]), Conflicted: err != nil, Files: files}, nil
}

// Patch writes the difference between two commits or trees as a patch.
func (r *Repo) Patch(w io.Writer, from, to OID) error {
	out, err := r.git("diff-tree", "-p", "-M", "--no-ext-diff", string(from), string(to)).config("core.quotePath=false").output()
	if err == nil {
		_, err = w.Write(out)
	}
	return err
}

// CountLines sums up the lines that a difference adds and removes.
func (r *Repo) CountLines(from, to OID) (added, removed int, err error) {
	records, err := r.git("diff-tree", "-r", "-z", "--numstat", string(from), string(to)).records()
	for _, record := range records {
		var plus, minus int
		_, _ = fmt.Sscan(record, &plus, &minus) // a binary file has dashes, and counts as 0
		added, removed = added+plus, removed+minus
	}
	return added, removed, err
}
