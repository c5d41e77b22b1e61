package importer

import "slices"

// graph lists, for each item, the items that it points to.
type graph [][]int

type edge struct{ from, to int }

// searchBudget bounds the steps that extend spends on telling which edges of a
// tangle to keep. Past it the rest of them are dropped, which is always safe.
const searchBudget = 20_000_000

func (g graph) reversed() graph {
	back := make(graph, len(g))
	for from, targets := range g {
		for _, to := range targets {
			back[to] = append(back[to], from)
		}
	}
	return back
}

func (g graph) nodes() []int {
	all := make([]int, len(g))
	for n := range all {
		all[n] = n
	}
	return all
}

// roots are the nodes that nothing points to.
func (g graph) roots() []int {
	back := g.reversed()
	return slices.DeleteFunc(g.nodes(), func(n int) bool { return len(back[n]) > 0 })
}

// walk calls finish with each unseen node that n leads to, the deepest first.
func (g graph) walk(n int, seen []bool, finish func(int)) {
	if seen[n] {
		return
	}
	seen[n] = true
	for _, to := range g[n] {
		g.walk(to, seen, finish)
	}
	finish(n)
}

func (g graph) finishOrder(starts []int) (order []int) {
	seen := make([]bool, len(g))
	for _, n := range starts {
		g.walk(n, seen, func(n int) { order = append(order, n) })
	}
	return order
}

// spans gives each node its place in order, as last. In a forest, its
// descendants have the places from first up to that one.
func (g graph) spans(order []int) (first, last []int) {
	first, last = make([]int, len(g)), make([]int, len(g))
	for place, n := range order {
		first[n], last[n] = place, place
		for _, child := range g[n] {
			first[n] = min(first[n], first[child])
		}
	}
	return first, last
}

// breakCycles removes the edges that close a cycle. Starting from the end
// favours the edges that point to earlier items.
func (g graph) breakCycles() (dropped []edge) {
	starts := g.nodes()
	slices.Reverse(starts)
	_, place := g.spans(g.finishOrder(starts))
	for from := range g {
		g[from] = slices.DeleteFunc(g[from], func(to int) bool {
			if place[to] >= place[from] {
				dropped = append(dropped, edge{from, to})
			}
			return place[to] >= place[from]
		})
	}
	return dropped
}

// components labels alike the nodes that would share a cycle if extra were added.
func (g graph) components(extra []edge) []int {
	all := make(graph, len(g))
	for n := range g {
		all[n] = slices.Clip(g[n])
	}
	for _, e := range extra {
		all[e.from] = append(all[e.from], e.to)
	}
	back, seen, label := all.reversed(), make([]bool, len(g)), make([]int, len(g))
	for _, root := range slices.Backward(all.finishOrder(all.nodes())) {
		back.walk(root, seen, func(n int) { label[n] = root })
	}
	return label
}

// extend adds each edge that closes no cycle, and returns the others.
func (g graph) extend(edges []edge) (dropped []edge) {
	if len(edges) == 0 {
		return nil
	}
	component, visited, budget := g.components(edges), make([]int, len(g)), searchBudget
	for i, e := range edges {
		var closes func(n int) bool
		closes = func(n int) bool {
			if budget--; component[n] != component[e.from] || visited[n] == i+1 {
				return false
			}
			visited[n] = i + 1
			return n == e.from || budget < 0 || slices.ContainsFunc(g[n], closes)
		}
		if closes(e.to) {
			dropped = append(dropped, e)
		} else {
			g[e.from] = append(g[e.from], e.to)
		}
	}
	return dropped
}
