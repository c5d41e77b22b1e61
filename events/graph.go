package events

import (
	"cmp"
	"slices"
	"strings"

	"sdj/gitcore"
)

// walk visits everything that the roots need, without recursion, and returns
// it with each task after its needs. It stops at the first cycle. Tasks for
// which skip holds are neither listed nor looked through.
func (t *table) walk(roots []int32, skip func(int32) bool) (order, cycle []int32) {
	const open, closed = 1, 2
	marks := make([]uint8, len(t.nodes))
	var path, pending []int32 // pending counts the needs that each task on the path has yet to try
	enter := func(n int32) {
		if marks[n] == 0 && (skip == nil || !skip(n)) {
			marks[n] = open
			path, pending = append(path, n), append(pending, int32(t.nodes[n].needs.length))
		}
	}
	order = make([]int32, 0, len(roots))
	for _, root := range roots {
		for enter(root); len(path) > 0; {
			top := len(path) - 1
			n := path[top]
			if pending[top] == 0 {
				marks[n], order = closed, append(order, n)
				path, pending = path[:top], pending[:top]
				continue
			}
			needs := t.needs(n)
			need := needs[len(needs)-int(pending[top])]
			pending[top]--
			if marks[need] == open {
				return nil, path[slices.Index(path, need):]
			}
			enter(need)
		}
	}
	return order, nil
}

// where lists the tasks for which keep holds, in creation order.
func (t *table) where(keep func(int32) bool) []int32 {
	var nodes []int32
	for n := range t.size() {
		if keep(n) {
			nodes = append(nodes, n)
		}
	}
	return nodes
}

func (t *table) all() []int32 {
	nodes := make([]int32, len(t.nodes))
	for n := range t.size() {
		nodes[n] = n
	}
	return nodes
}

// dependants lists every task downstream of n, each after its needs.
func (t *table) dependants(n int32) []int32 {
	order, _ := t.walk(t.all(), nil)
	reached := make([]bool, len(t.nodes))
	reached[n] = true
	var found []int32
	for _, m := range order {
		if slices.ContainsFunc(t.needs(m), func(need int32) bool { return reached[need] }) {
			reached[m], found = true, append(found, m)
		}
	}
	return found
}

func (t *table) cycleError(cycle []int32) error {
	ids := append(t.ids(cycle), t.id(cycle[0]))
	if len(ids) > 24 {
		ids = slices.Concat(ids[:12], []string{"…"}, ids[len(ids)-12:])
	}
	return gitcore.Invalid("the needs form a cycle: %s; remove one of these needs", strings.Join(ids, " -> "))
}

// satisfies reports whether need no longer holds n back.
func (t *table) satisfies(need, n int32) bool {
	status := t.nodes[need].status()
	return status == Done || status == Cancelled && t.nodes[n].milestone
}

func (t *table) needsMet(n int32) bool {
	for _, need := range t.needs(n) {
		if !t.satisfies(need, n) {
			return false
		}
	}
	return true
}

func (t *table) ready(n int32) bool { return t.nodes[n].status() == Todo && t.needsMet(n) }

// schedule is the timing of the unfinished work, were there agents without limit.
type schedule struct {
	critical []bool // the task has no slack
	length   int64  // seconds along the longest chain
}

func (t *table) duration(n int32) int64 {
	if t.nodes[n].milestone {
		return 0
	}
	return int64(t.nodes[n].estimate)
}

func (t *table) newSchedule() *schedule {
	order, _ := t.walk(t.all(), func(n int32) bool { return t.nodes[n].status().Finished() })
	timing := &schedule{critical: make([]bool, len(t.nodes))}
	finish := make([]int64, len(t.nodes)) // the earliest that each task can end
	for _, n := range order {
		for _, need := range t.needs(n) {
			finish[n] = max(finish[n], finish[need])
		}
		finish[n] += t.duration(n)
		timing.length = max(timing.length, finish[n])
	}
	// A task has no slack if it ends last, or if one without slack starts as it ends.
	for _, n := range slices.Backward(order) {
		if !timing.critical[n] && finish[n] != timing.length {
			continue
		}
		timing.critical[n] = true
		for _, need := range t.needs(n) {
			if finish[need] == finish[n]-t.duration(n) && !t.nodes[need].status().Finished() {
				timing.critical[need] = true
			}
		}
	}
	return timing
}

// sortForStart puts critical tasks first, then goes by priority, then by age.
func (t *table) sortForStart(nodes []int32, timing *schedule) {
	slices.SortFunc(nodes, func(a, b int32) int {
		if timing.critical[a] != timing.critical[b] {
			if timing.critical[a] {
				return -1
			}
			return 1
		}
		return cmp.Or(cmp.Compare(t.nodes[a].priority, t.nodes[b].priority), cmp.Compare(a, b))
	})
}
