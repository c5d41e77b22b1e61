package events

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
)

func (r *replay) addTasks() error {
	var added []taskFile
	for _, d := range r.definitions {
		if !d.shared {
			added = append(added, taskFile{Task: r.translate(d.Task), Ordinal: r.tx.lastOrdinal + len(added) + 1, UID: d.UID})
			r.tx.insert(r.id(d.ID))
		}
	}
	if err := r.tx.save(added, "add "); err != nil {
		return err
	}
	for _, d := range r.definitions {
		if id := r.id(d.ID); !d.shared && id != d.ID {
			if err := r.note(Event{}, id, "This task was added as "+d.ID+", an id that another clone gave to another task."); err != nil {
				return err
			}
		}
	}
	return nil
}

// editTasks adds needs last, so that only a cycle which would remain is taken for one.
func (r *replay) editTasks() error {
	for _, step := range []func(base, ours, theirs Task) error{r.mergeFields, r.addNeeds} {
		for _, d := range r.definitions {
			if !d.shared || reflect.DeepEqual(d.base, d.Task) {
				continue
			}
			theirs, err := r.tx.Task(r.id(d.ID))
			if err != nil {
				return err
			}
			if err := step(r.translate(d.base), r.translate(d.Task), theirs); err != nil {
				return err
			}
		}
	}
	return nil
}

// mergeFields takes each local change to a field that the remote left alone.
func (r *replay) mergeFields(base, ours, theirs Task) error {
	removed := without(base.Needs, ours.Needs)
	theirs.Needs = without(theirs.Needs, removed)
	base.Needs, ours.Needs = nil, nil

	var names, values []string
	merged := reflect.ValueOf(&theirs).Elem()
	for i := range merged.NumField() {
		was, here, there := reflect.ValueOf(base).Field(i), reflect.ValueOf(ours).Field(i), merged.Field(i)
		switch {
		case sameValue(here, was), sameValue(here, there):
		case sameValue(there, was):
			there.Set(here)
		default:
			name := strings.ToLower(merged.Type().Field(i).Name)
			names, values = append(names, name), append(values, fmt.Sprintf("%s: %v", name, here))
		}
	}
	if _, err := r.tx.Edit(theirs); err != nil || names == nil {
		return err
	}
	why := "another clone changed its " + strings.Join(names, " and ") + " too"
	return r.conflict(Event{}, Conflict{theirs.ID, "edit", why}, strings.Join(values, "\n"))
}

func sameValue(a, b reflect.Value) bool { return reflect.DeepEqual(a.Interface(), b.Interface()) }

func without(ids, dropped []string) []string {
	drop := make(map[string]bool, len(dropped))
	for _, id := range dropped {
		drop[id] = true
	}
	return slices.DeleteFunc(slices.Clone(ids), func(id string) bool { return drop[id] })
}

func (r *replay) addNeeds(base, ours, theirs Task) error {
	added := without(without(ours.Needs, base.Needs), theirs.Needs)
	if len(added) == 0 {
		return nil
	}
	downstream, err := r.tx.Dependants(theirs.ID)
	if err != nil {
		return err
	}
	allowed := without(added, downstream)
	theirs.Needs = append(theirs.Needs, allowed...)
	if _, err := r.tx.Edit(theirs); err != nil || len(allowed) == len(added) {
		return err
	}
	why := "needing " + strings.Join(without(added, allowed), ", ") + " would close a cycle with another clone's change"
	return r.conflict(Event{}, Conflict{theirs.ID, "edit", why}, "")
}

// settleEstimates lets a local edit overrule an earlier local estimate again,
// since events are replayed after all definitions.
func (r *replay) settleEstimates() error {
	lastEstimate := map[string]int{}
	for _, e := range r.ours.events {
		if e.Type == EventEstimate {
			lastEstimate[e.Task] = e.Seq
		}
	}
	for _, d := range r.definitions {
		if seq := lastEstimate[d.ID]; seq == 0 || seq > d.AfterEvent {
			continue
		}
		t, err := r.tx.Task(r.id(d.ID))
		if err != nil {
			return err
		}
		t.Estimate = d.Estimate
		if _, err := r.tx.Edit(t); err != nil {
			return err
		}
	}
	return nil
}
