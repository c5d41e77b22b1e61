package gitcore

import (
	"strings"
)

// MergeBase returns the best common ancestor, or "" if there is none.
func (r *Repo) MergeBase(a, b OID) (OID, error) {
	if a == b {
		return a, nil
	}
	base, err := r.git("merge-base", string(a), string(b)).line()
	if exitedWith(err, 1) {
		return "", nil
	}
	return OID(base), err
}

// IsAncestor reports whether descendant contains ancestor, or is it.
func (r *Repo) IsAncestor(ancestor, descendant OID) (bool, error) {
	base, err := r.MergeBase(ancestor, descendant)
	return base == ancestor, err
}

// Contains is IsAncestor for ids that may be empty, or that this clone may lack.
func (r *Repo) Contains(tip, id OID) (bool, error) {
	for _, name := range []OID{tip, id} {
		if !name.Valid() {
			return false, nil
		}
		if known, err := r.ReadCommit(string(name)); err != nil || known.ID == "" {
			return false, err
		}
	}
	return r.IsAncestor(id, tip)
}

// Commits lists the commits that tip has and since lacks, oldest first. An
// empty since means all of them.
func (r *Repo) Commits(since, tip OID) ([]Commit, error) {
	out, err := r.git("rev-list", "--reverse", "--topo-order", span(since, tip), "--").output()
	if err != nil {
		return nil, err
	}
	var commits []Commit
	err = r.ReadMany(strings.Fields(string(out)), func(_ int, object Object) error {
		commits = append(commits, parseCommit(object))
		return nil
	})
	return commits, err
}

func span(since, tip OID) string {
	if since == "" {
		return string(tip)
	}
	return string(since) + ".." + string(tip)
}

// Rewrite is a file that a commit changed or removed.
type Rewrite struct {
	Commit OID
	Change
}

// Rewrites lists every change to a file that already existed, along the first
// parents from since to tip, oldest first.
func (r *Repo) Rewrites(since, tip OID) ([]Rewrite, error) {
	commits, err := r.git("rev-list", "--reverse", "--first-parent", "--parents", span(since, tip), "--").output()
	if err != nil {
		return nil, err
	}
	var pairs strings.Builder
	for line := range strings.Lines(string(commits)) {
		if ids := strings.Fields(line); len(ids) > 1 {
			pairs.WriteString(ids[0] + " " + ids[1] + "\n")
		}
	}
	if pairs.Len() == 0 {
		return nil, nil
	}
	records, err := r.git("diff-tree", "--stdin", "-r", "-z", "--no-renames", "--no-abbrev", "--diff-filter=MDT").
		input([]byte(pairs.String())).records()
	var rewrites []Rewrite
	var commit OID
	for i := 0; i < len(records); i++ {
		fields := strings.Fields(strings.TrimPrefix(records[i], ":"))
		if len(fields) < 5 || i+1 == len(records) {
			commit = OID(records[i])
			continue
		}
		i++
		rewrites = append(rewrites, Rewrite{commit, Change{records[i], rawEntry(fields[0], fields[2]), rawEntry(fields[1], fields[3])}})
	}
	return rewrites, err
}

func rawEntry(mode, id string) Entry {
	if mode == "000000" {
		return Entry{}
	}
	return Entry{Mode(mode), OID(id)}
}
