package gitcore

import (
	"maps"
	"slices"
	"strings"
)

// FindFiles returns the id of the file at each path below root, or "" where
// there is none. It reads each tree on the way once, one level at a time.
func (r *Repo) FindFiles(root OID, paths []string) ([]OID, error) {
	type search struct {
		slot int
		rest string
	}
	ids := make([]OID, len(paths))
	searches := make([]search, len(paths))
	for i, path := range paths {
		searches[i] = search{i, path}
	}
	level := map[OID][]search{root: searches}
	for len(level) > 0 {
		dirs := slices.Collect(maps.Keys(level))
		trees, err := r.readTrees(dirs...)
		if err != nil {
			return nil, err
		}
		next := map[OID][]search{}
		for i, dir := range dirs {
			for _, s := range level[dir] {
				if end := strings.IndexByte(s.rest, '/') + 1; end == 0 {
					ids[s.slot] = findRow(trees[i], s.rest)
				} else if subtree := findRow(trees[i], s.rest[:end]); subtree != "" {
					next[subtree] = append(next[subtree], search{s.slot, s.rest[end:]})
				}
			}
		}
		level = next
	}
	return ids, nil
}

func findRow(rows []row, key string) OID {
	i, found := slices.BinarySearchFunc(rows, key, func(r row, key string) int { return strings.Compare(r.key, key) })
	if !found {
		return ""
	}
	return rows[i].entry().ID
}
