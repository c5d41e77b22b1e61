package gitcore

import (
	"fmt"
	"io"
)

// Patch writes the difference between two commits or trees as a patch.
func (r *Repo) Patch(w io.Writer, from, to OID) error {
	return r.git("diff-tree", "-p", "-M", "--no-ext-diff", string(from), string(to)).config("core.quotePath=false").stream(w)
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
