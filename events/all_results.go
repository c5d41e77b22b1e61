package events

import (
	"maps"
	"slices"
)

// AllResults is Results for every task, by id, in one pass over the ledger.
// It does not show what a transaction in progress has written.
func (s *State) AllResults() (map[string][]Result, error) {
	byTask := map[string][]Result{}
	if !slices.ContainsFunc(s.nodes, func(n node) bool { return n.results > 0 }) {
		return byTask, nil
	}
	saved, err := s.store.entries(s.head.Tree, "results")
	if err != nil {
		return nil, err
	}
	results, err := readRecords[Result](s, slices.Sorted(maps.Keys(saved)))
	for _, r := range results {
		byTask[r.Task] = append(byTask[r.Task], r)
	}
	return byTask, err
}
