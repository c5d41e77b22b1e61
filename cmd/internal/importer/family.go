package importer

import (
	"fmt"
	"slices"
)

// What is copied into every child is bounded, or a large family would grow with its square.
const (
	maxContextBytes = 16 << 10
	maxCopiedBytes  = limitMiB << 20 // into all children together
	maxInherited    = 64
)

// joinFamilies makes each parent a milestone that needs its children, and hands
// its text and its needs down to them.
func (b *backlog) joinFamilies(needs graph) graph {
	children := b.parents().reversed()
	roots := children.roots()
	order := children.finishOrder(roots)
	first, last := children.spans(order)
	inherited, context := make(graph, len(needs)), make([]string, len(needs))
	room := min(maxContextBytes, maxCopiedBytes/max(len(needs)-len(roots), 1))
	var toChildren, toInherited []edge
	for _, p := range slices.Backward(order) {
		if len(children[p]) == 0 {
			continue
		}
		outside := slices.DeleteFunc(slices.Concat(needs[p], inherited[p]), func(n int) bool {
			return n < len(last) && first[p] <= last[n] && last[n] <= last[p]
		})
		if len(outside) > maxInherited || tooDense(len(outside), len(children[p])) {
			needs = append(needs, outside)
			outside = []int{b.addGate(b.items[p].ID, outside)}
		}
		text := b.contextOf(b.items[p], context[p], room)
		for _, c := range children[p] {
			b.adopt(b.items[p], b.items[c])
			inherited[c], context[c] = outside, text
			toChildren = append(toChildren, edge{p, c})
			for _, n := range outside {
				toInherited = append(toInherited, edge{c, n})
			}
		}
	}
	for i, text := range context {
		b.items[i].Body = paragraphs(b.items[i].Body, text)
	}
	b.noteCycles(needs.extend(toChildren), "need of its child")
	b.noteCycles(needs.extend(toInherited), "inherited need of")
	return needs
}

// parents has an edge from each child to its parent.
func (b *backlog) parents() graph {
	parents := make(graph, len(b.items))
	for i, it := range b.items {
		if parent, known := b.index[it.parent]; known {
			parents[i] = []int{parent}
		} else if it.parent != "" {
			b.note(it.ID, "dropped its parent %.80q, which is not among the imported tasks", it.parent)
		}
	}
	b.noteCycles(parents.breakCycles(), "parent")
	return parents
}

// adopt also holds the child of a held parent, since the children are its work.
func (b *backlog) adopt(parent, child *item) {
	parent.Milestone = true
	if parent.Human && !child.Human && !child.State.Finished() {
		child.Human = true
		b.note(child.ID, "left for a human to start, like its parent %.80s", parent.ID)
	}
}

// contextOf is what a child learns of parent, and through above of its ancestors.
func (b *backlog) contextOf(parent *item, above string, room int) string {
	own := paragraphs("## Part of: "+parent.Title, parent.Body)
	if len(own)+len(above) <= room {
		return paragraphs(own, above)
	}
	b.note(parent.ID, "its children get only the first %d bytes of its text and its ancestors'", room)
	return fmt.Sprintf("%s\n\n(Cut short: the milestones above this task have the rest.)", clip(paragraphs(own, above), room))
}
