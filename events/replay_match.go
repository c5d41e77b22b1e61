package events

import (
	"cmp"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"sdj/gitcore"
)

// definition is a task that was added or edited locally.
type definition struct {
	taskFile      // as it is here, with its current estimate
	base     Task // what local edits started from, if it is shared
	shared   bool // the remote has the same task
}

func (r *replay) readDefinitions() error {
	changes := r.ours.files[definitionFile]
	stored, err := r.local.taskFiles(r.ours.definedIDs()...)
	if err != nil {
		return err
	}
	for i, file := range stored {
		d := definition{taskFile: file, shared: changes[i].Old.ID != ""}
		if d.shared {
			if d.base, err = r.atFork(file, changes[i].Old); err != nil {
				return err
			}
		}
		r.definitions = append(r.definitions, d)
	}
	slices.SortFunc(r.definitions, func(a, b definition) int { return cmp.Compare(a.Ordinal, b.Ordinal) })
	return nil
}

func (s side) definedIDs() (ids []string) {
	for _, change := range s.files[definitionFile] {
		ids = append(ids, locate(change.Path).task)
	}
	return ids
}

// version reads an earlier version of a definition. One that was damaged reads as the present one.
func (r *replay) version(now taskFile, entry gitcore.Entry) (taskFile, error) {
	if entry.ID == "" {
		return now, nil
	}
	content, err := r.tx.store.content(taskPath(now.ID), entry)
	if earlier, flaw := parseDefinition(now.ID, content); flaw == nil {
		return earlier, err
	}
	return now, err
}

// atFork is a definition with the estimate that it had when the ledgers parted.
func (r *replay) atFork(now taskFile, entry gitcore.Entry) (Task, error) {
	base, err := r.version(now, entry)
	if err != nil {
		return base.Task, err
	}
	history, err := r.local.Events(now.ID)
	for _, e := range history {
		if e.Type == EventEstimate && e.Seq > base.AfterEvent && e.Seq <= r.local.EventCount()-len(r.ours.events) {
			base.Estimate = e.Estimate
		}
	}
	return base.Task, err
}

// asAdded is a definition as one side first wrote it.
func (r *replay) asAdded(s *side, now taskFile) (Task, error) {
	if s.first == nil {
		rewrites, err := r.tx.store.repo.Rewrites(r.fork.ID, s.tip)
		if err != nil {
			return now.Task, err
		}
		s.first = map[string]gitcore.Entry{}
		for _, change := range s.files[definitionFile] {
			s.first[change.Path] = change.New
		}
		for _, rewrite := range slices.Backward(rewrites) {
			s.first[rewrite.Path] = rewrite.Old
		}
	}
	first, err := r.version(now, s.first[taskPath(now.ID)])
	return first.Task, err
}

// matchTasks decides which of the tasks added here the remote has too, and
// gives a new id to each whose own is taken by another task.
func (r *replay) matchTasks() error {
	theirs, err := r.tx.taskFiles(r.theirs.definedIDs()...)
	if err != nil {
		return err
	}
	byUID, byID := map[string]taskFile{}, map[string]taskFile{}
	for _, file := range theirs {
		byUID[file.UID], byID[strings.ToLower(file.ID)] = file, file
	}
	// Needs come first, since a task that needs a renamed one is no twin either.
	order, _ := r.local.walk(r.local.all(), nil)
	added := map[string]*definition{}
	for i := range r.definitions {
		if d := &r.definitions[i]; !d.shared {
			added[d.ID] = d
		}
	}
	for _, id := range r.local.ids(order) {
		d := added[id]
		if d == nil {
			continue
		}
		other, found := byUID[d.UID]
		if !found || d.UID == "" {
			other, found = byID[strings.ToLower(id)]
		}
		if found {
			if err := r.match(d, other); err != nil {
				return err
			}
		}
	}
	return nil
}

func (r *replay) match(d *definition, other taskFile) error {
	ourFirst, err := r.asAdded(&r.ours, d.taskFile)
	if err != nil {
		return err
	}
	theirFirst, err := r.asAdded(&r.theirs, other)
	if err != nil {
		return err
	}
	same := func(ours, theirs Task) bool {
		ours = r.translate(ours)
		ours.ID = theirs.ID
		return reflect.DeepEqual(ours, theirs)
	}
	switch {
	case same(d.Task, other.Task), same(d.Task, theirFirst):
		d.shared, d.base, r.ids[d.ID] = true, d.Task, other.ID
	case d.UID == other.UID, same(ourFirst, theirFirst), same(ourFirst, other.Task):
		d.shared, d.base, r.ids[d.ID] = true, ourFirst, other.ID
	default:
		r.ids[d.ID] = r.freeID(d.ID)
		r.report.Renamed = append(r.report.Renamed, Rename{d.ID, r.ids[d.ID]})
	}
	return nil
}

func (r *replay) freeID(id string) string {
	stem, room := id, maxIDLength-len("-2")
	if len(id) > room-6 { // a cut id must not meet another that was cut
		stem = fmt.Sprintf("%s-%08x", id[:room-16], hashID(id))
	}
	for i := 2; ; i++ {
		candidate := fmt.Sprintf("%s-%d", stem, i)
		_, here := r.local.find(candidate)
		if _, there := r.tx.find(candidate); !here && !there {
			return candidate
		}
	}
}

// translate spells a local task's id and needs as the remote's ledger does.
func (r *replay) translate(t Task) Task {
	t.ID, t.Needs = r.id(t.ID), tidyList(t.Needs, r.id)
	return t
}
