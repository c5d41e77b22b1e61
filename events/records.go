package events

import (
	"fmt"
	"maps"
	"path"
	"slices"
)

// Task returns a task's full definition, with its current estimate.
func (s *State) Task(id string) (Task, error) {
	tasks, err := s.Tasks(id)
	if err != nil {
		return Task{}, err
	}
	return tasks[0], nil
}

// Tasks is Task for many ids, in one exchange with Git.
func (s *State) Tasks(ids ...string) ([]Task, error) {
	stored, err := s.taskFiles(ids...)
	tasks := make([]Task, len(stored))
	for i, file := range stored {
		tasks[i] = file.Task
	}
	return tasks, err
}

func (s *State) taskFiles(ids ...string) ([]taskFile, error) {
	paths, estimates := make([]string, len(ids)), make([]Duration, len(ids))
	for i, id := range ids {
		n, err := s.lookup(id)
		if err != nil {
			return nil, err
		}
		paths[i], estimates[i] = taskPath(s.id(n)), s.nodes[n].estimated()
	}
	stored, err := readRecords[taskFile](s, paths)
	for i := range stored {
		stored[i].Estimate = estimates[i]
	}
	return stored, err
}

// Events lists one task's events, oldest first.
func (s *State) Events(id string) ([]Event, error) {
	n, err := s.lookup(id)
	if err != nil {
		return nil, err
	}
	var seqs []int
	for seq := s.nodes[n].lastEvent; seq != 0; seq = s.trail[seq-1] {
		seqs = append(seqs, int(seq))
	}
	slices.Reverse(seqs)
	return s.readEvents(seqs)
}

// EventsAfter lists all events that follow the one numbered seq, oldest first.
func (s *State) EventsAfter(seq int) ([]Event, error) {
	var seqs []int
	for next := max(seq, 0) + 1; next <= s.EventCount(); next++ {
		seqs = append(seqs, next)
	}
	return s.readEvents(seqs)
}

func (s *State) readEvents(seqs []int) ([]Event, error) {
	paths := make([]string, len(seqs))
	for i, seq := range seqs {
		paths[i] = eventPath(seq)
	}
	list, err := readRecords[Event](s, paths)
	for i := range list {
		list[i].Seq = seqs[i]
	}
	return list, err
}

// Results lists one task's results, oldest first.
func (s *State) Results(id string) ([]Result, error) {
	n, err := s.lookup(id)
	if err != nil || s.nodes[n].results == 0 {
		return []Result{}, err
	}
	dir := resultDir(s.id(n))
	saved, err := s.store.entries(s.head.Tree, dir)
	if err != nil {
		return nil, err
	}
	paths := slices.Collect(maps.Keys(saved))
	for file := range s.unsaved {
		if path.Dir(file) == dir {
			paths = append(paths, file)
		}
	}
	slices.Sort(paths)
	return readRecords[Result](s, paths)
}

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

func (s *State) read(paths []string) (files, error) {
	saved := slices.DeleteFunc(slices.Clone(paths), func(file string) bool { _, unsaved := s.unsaved[file]; return unsaved })
	contents, err := s.store.read(s.head.Tree, saved)
	if err != nil {
		return nil, err
	}
	for _, file := range paths {
		if content, unsaved := s.unsaved[file]; unsaved {
			contents[file] = content
		}
	}
	return contents, nil
}

func readRecords[T any](s *State, paths []string) ([]T, error) {
	contents, err := s.read(paths)
	if err != nil {
		return nil, err
	}
	records := make([]T, len(paths))
	for i, file := range paths {
		if records[i], err = decode[T](contents[file]); err != nil {
			return nil, fmt.Errorf("read %s from the ledger: %w", file, err)
		}
	}
	return records, nil
}
