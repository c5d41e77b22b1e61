package importer

import (
	"fmt"
	"slices"
	"strings"

	"sdj/events"
	"sdj/gitcore"
)

// Into adds the tasks that the ledger lacks. One that it holds changes only by
// coming to need those, so an edit survives and the same input changes nothing twice.
func (r Result) Into(tx *events.Tx) (report events.Imported, notes []string, err error) {
	m := merge{Result: r, tx: tx}
	m.Drafts, m.Notes = slices.Clone(r.Drafts), append([]string{}, r.Notes...)
	m.readLedger()
	m.earlier = len(m.ledger)
	if err := m.refuseAnotherList(); err != nil {
		return report, nil, err
	}
	m.matchPresent()
	if report, err = tx.Import(m.Drafts); err != nil || len(report.Present) == 0 {
		return report, m.Notes, err
	}
	m.readLedger()
	linked, err := m.linkPresent()
	if err == nil && linked {
		var again events.Imported
		again, err = tx.Import(m.Drafts)
		report.Differ = again.Differ
	}
	return report, m.Notes, err
}

// merge is an import into a ledger that may hold some of its tasks.
type merge struct {
	Result
	tx      *events.Tx
	ledger  []events.Entry
	places  map[string]int // in ledger, by id in lower case
	earlier int            // how many of ledger were there before
}

func (m *merge) readLedger() {
	m.ledger = m.tx.Entries()
	m.places = make(map[string]int, len(m.ledger))
	for i, e := range m.ledger {
		m.places[strings.ToLower(e.ID)] = i
	}
}

func (m *merge) find(id string) (place int, found bool) {
	place, found = m.places[strings.ToLower(id)]
	return place, found
}

func (m *merge) note(place int, format string, args ...any) {
	m.Notes = append(m.Notes, m.ledger[place].ID+": "+fmt.Sprintf(format, args...))
}

// refuseAnotherList keeps a list whose ids start again from 1 from passing for one that is on the ledger.
func (m *merge) refuseAnotherList() error {
	if m.Format != formatTaskMaster && m.Format != formatSpecKit {
		return nil
	}
	var shared, strangers int
	for _, d := range m.Drafts {
		if place, present := m.find(d.ID); present && !d.Milestone { // phases are named alike in every list
			if shared++; m.ledger[place].Title != d.Title {
				strangers++
			}
		}
	}
	if strangers < 2 || strangers*4 < shared*3 {
		return nil
	}
	return gitcore.Invalid("this looks like another list: of its %d tasks whose ids are on the ledger, %d have another title there; "+
		"import it with --project NAME", shared, strangers)
}

func (m *merge) matchPresent() {
	for i, d := range m.Drafts {
		place, present := m.find(d.ID)
		if !present {
			continue
		}
		local := m.ledger[place]
		if m.Format != formatNative {
			m.Drafts[i].ID = local.ID // Backlog.md changes an id's letter case when it saves a task
		}
		if d.State.Finished() && !local.State.Finished() {
			m.note(place, "%s in the source, but stays %s here", d.State, local.State)
		}
	}
}

// linkPresent gives the earlier tasks their needs of the new ones, and reports whether any had one.
func (m *merge) linkPresent() (linked bool, err error) {
	needs := make(graph, len(m.ledger))
	for i, e := range m.ledger {
		needs[i] = m.placesOf(e.Needs)
	}
	for _, e := range needs.extend(m.newEdges(needs)) {
		m.note(e.from, "dropped its need of %s, which would close a cycle", m.ledger[e.to].ID)
	}
	for _, d := range m.Drafts {
		if place, found := m.find(d.ID); found && len(needs[place]) > len(m.ledger[place].Needs) {
			if err := m.link(d, place, needs[place]); err != nil {
				return false, err
			}
			linked = true
		}
	}
	return linked, nil
}

// newEdges leaves out a need of an earlier task, which an edit may have removed on purpose.
func (m *merge) newEdges(needs graph) (edges []edge) {
	for _, d := range m.Drafts {
		from, found := m.find(d.ID)
		if !found || from >= m.earlier {
			continue
		}
		for _, to := range without(m.placesOf(d.Needs), needs[from]) {
			if to >= m.earlier {
				edges = append(edges, edge{from, to})
			} else if !m.ledger[from].State.Finished() && !m.ledger[to].State.Finished() {
				m.note(from, "needs %s in the source, but does not wait for it here; if it should, use `git sdj edit %s --needs`", m.ledger[to].ID, m.ledger[from].ID)
			}
		}
	}
	return edges
}

// link keeps the draft's order of needs, so that the next import finds no difference.
func (m *merge) link(d events.Draft, place int, needs []int) error {
	local, stated := m.ledger[place], m.placesOf(d.Needs)
	task, err := m.tx.Task(local.ID)
	if err != nil {
		return err
	}
	lacking := without(stated, needs)
	task.Needs = m.idsOf(append(without(stated, lacking), without(needs, stated)...))
	gained := needs[len(local.Needs):]
	m.note(place, "now also needs %.400s", strings.Join(m.idsOf(gained), ", "))
	switch open := slices.ContainsFunc(gained, func(n int) bool { return !m.ledger[n].State.Finished() }); {
	case local.State == events.Done && open:
		m.note(place, "is done already, so what needs it does not wait; if it should, use `git sdj reopen %s`", local.ID)
	case (local.State == events.Doing || local.State == events.Blocked) && open:
		m.note(place, "has started already, and does not wait; if it should, use `git sdj release %s`", local.ID)
	case local.State == events.Todo && d.Milestone && !local.Milestone && len(lacking) == 0 && d.Title == local.Title:
		// With another title it may be another backlog's task, whose work would then be skipped.
		task.Milestone = true
		m.note(place, "became a milestone, as in the source")
	}
	_, err = m.tx.Edit(task)
	return err
}

func (m *merge) placesOf(ids []string) (places []int) {
	for _, id := range ids {
		if place, found := m.find(id); found {
			places = append(places, place)
		}
	}
	return places
}

func (m *merge) idsOf(places []int) (ids []string) {
	for _, place := range places {
		ids = append(ids, m.ledger[place].ID)
	}
	return ids
}

// without lists, once each, those of all that are not among others.
func without(all, others []int) (rest []int) {
	seen := make(map[int]bool, len(others))
	for _, n := range others {
		seen[n] = true
	}
	for _, n := range all {
		if !seen[n] {
			rest, seen[n] = append(rest, n), true
		}
	}
	return rest
}
