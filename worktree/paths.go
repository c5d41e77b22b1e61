package worktree

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"sdj/gitcore"
)

// List names a few paths and counts the rest.
func List(paths []string) string {
	const shown = 20
	if len(paths) > shown {
		return fmt.Sprintf("%s and %d more", strings.Join(paths[:shown], ", "), len(paths)-shown)
	}
	return strings.Join(paths, ", ")
}

func without(list, drop []string) []string {
	sorted := slices.Sorted(slices.Values(drop))
	return slices.DeleteFunc(slices.Clone(list), func(item string) bool {
		_, found := slices.BinarySearch(sorted, item)
		return found
	})
}

// overlap lists the paths that equal, contain or lie below one of others.
func overlap(paths, others []string) []string {
	const exact, parent = 1, 2
	known := map[string]int{}
	for _, other := range others {
		other = strings.TrimSuffix(other, "/")
		known[other] |= exact
		for dir := path.Dir(other); dir != "."; dir = path.Dir(dir) {
			known[dir] |= parent
		}
	}
	return slices.DeleteFunc(slices.Clone(paths), func(name string) bool {
		for dir := path.Dir(name); dir != "."; dir = path.Dir(dir) {
			if known[dir]&exact != 0 {
				return false
			}
		}
		return known[name] == 0
	})
}

// subtract leaves out each change that has the same outcome as one in other.
func subtract(changes, other []gitcore.Change) []gitcore.Change {
	outcomes := outcomesOf(other)
	return slices.DeleteFunc(slices.Clone(changes), func(change gitcore.Change) bool {
		entry, found := outcomes[change.Path]
		return found && entry == change.New
	})
}

func outcomesOf(changes []gitcore.Change) map[string]gitcore.Entry {
	outcomes := make(map[string]gitcore.Entry, len(changes))
	for _, change := range changes {
		outcomes[change.Path] = change.New
	}
	return outcomes
}
