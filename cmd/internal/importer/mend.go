package importer

import (
	"slices"
	"strings"

	"sdj/events"
)

// These stay below the ledger's limits, since masking a secret may lengthen a text.
const (
	maxTitleBytes     = 4000
	clippedTitleBytes = 200
	maxBodyBytes      = 1_000_000
)

// result turns the items into drafts that the ledger takes.
func (b *backlog) result(format string) Result {
	for _, it := range b.items {
		b.mendTitle(it)
	}
	needs := b.statedNeeds()
	needs = b.joinFamilies(needs)
	b.mendIDs()
	drafts := make([]events.Draft, len(b.items))
	for i, it := range b.items {
		b.mendBody(it)
		it.Needs = nil
		for _, need := range needs[i] {
			it.Needs = append(it.Needs, b.items[need].ID)
		}
		slices.Sort(it.Needs)
		it.Needs = slices.Compact(it.Needs)
		drafts[i] = it.Draft
	}
	b.noteLeftOut()
	return Result{format, drafts, b.notes}
}

func (b *backlog) mendTitle(it *item) {
	if it.Title = strings.Join(strings.Fields(it.Title), " "); it.Title == "" {
		it.Title = "Task " + clip(it.ID, clippedTitleBytes)
		b.note(it.ID, "it has no title, so it is named after its id")
	}
	if len(it.Title) > maxTitleBytes {
		it.Title, it.Body = clip(it.Title, clippedTitleBytes)+"…", paragraphs(it.Title, it.Body)
		b.note(it.ID, "the title was shortened; the body starts with all of it")
	}
}

func (b *backlog) mendBody(it *item) {
	if len(it.Body) > maxBodyBytes {
		b.note(it.ID, "the body was cut from %d to %d bytes", len(it.Body), maxBodyBytes)
		it.Body = clip(it.Body, maxBodyBytes)
	}
}

// mendIDs replaces the ids that cannot name a branch, or that differ from an
// earlier one in letter case only.
func (b *backlog) mendIDs() {
	taken := make(map[string]bool, len(b.items))
	for _, it := range b.items {
		id := it.ID
		for events.CheckID(id) != nil || taken[strings.ToLower(id)] {
			id = derivedID(it.ID, id)
		}
		if id != it.ID {
			b.note(it.ID, "this id cannot be used here, and became %s", id)
		}
		it.ID, taken[strings.ToLower(id)] = id, true
	}
}

// statedNeeds is the graph that the source spells out, less what cannot hold.
func (b *backlog) statedNeeds() graph {
	needs := make(graph, len(b.items))
	for i, it := range b.items {
		for _, id := range slices.Compact(slices.Sorted(slices.Values(it.Needs))) {
			switch need, known := b.index[id]; {
			case !known:
				b.note(it.ID, "dropped its need of %.80q, which is not among the imported tasks", id)
			case need == i:
				b.note(it.ID, "dropped its need of itself")
			default:
				needs[i] = append(needs[i], need)
			}
		}
	}
	b.noteCycles(needs.breakCycles(), "need of")
	return needs
}

func (b *backlog) noteCycles(dropped []edge, relation string) {
	for _, e := range dropped {
		b.note(b.items[e.from].ID, "dropped its %s %.80s, which would close a cycle", relation, b.items[e.to].ID)
	}
}

// tooDense reports whether linking each of n tasks to each of m others takes so
// many edges that a milestone should stand between the two groups.
func tooDense(n, m int) bool { return n*m > 16*(n+m) }

// addGate adds such a milestone, which the caller links, and returns its index.
func (b *backlog) addGate(before string, waitsFor []int) int {
	gate := newItem(derivedID("before "+before, before), "Ready for "+clip(before, clippedTitleBytes))
	for _, taken := b.index[gate.ID]; taken; _, taken = b.index[gate.ID] {
		gate.ID = derivedID("before "+before, gate.ID)
	}
	gate.Milestone, gate.State = true, events.Done
	if slices.ContainsFunc(waitsFor, func(i int) bool { return !b.items[i].State.Finished() }) {
		gate.State = events.Todo
	}
	b.add(gate)
	b.note(gate.ID, "added this milestone to stand for %d needs that many tasks share", len(waitsFor))
	return len(b.items) - 1
}
