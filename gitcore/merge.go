package gitcore

import (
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
