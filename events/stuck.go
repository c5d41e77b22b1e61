package events

// Stuck is a task that cannot start until somebody sees to another.
type Stuck struct {
	ID     string `json:"id"`
	Behind string `json:"behind"`
	// Because is the state of that other task: Blocked or Cancelled.
	Because Status `json:"because"`
	Via     string `json:"via"` // the need through which it is held back
}

// Stuck lists the todo tasks that wait, however indirectly, for a blocked or
// cancelled one, each after its needs. Of several causes it names one, and a
// cancelled one first, since that never ends by itself.
func (s *State) Stuck() []Stuck {
	stuck := []Stuck{}
	if len(s.where(func(n int32) bool { return s.nodes[n].status() == Blocked || s.nodes[n].status() == Cancelled })) == 0 {
		return stuck
	}
	order, _ := s.walk(s.all(), func(n int32) bool { return s.nodes[n].status() != Todo })
	causes := make([]int32, len(s.nodes)) // the node's number plus 1
	for _, n := range order {
		var via int32
		for _, need := range s.needs(n) {
			cause := causes[need]
			if status := s.nodes[need].status(); status == Blocked || status == Cancelled && !s.satisfies(need, n) {
				cause = need + 1
			}
			if cause != 0 && (causes[n] == 0 || s.nodes[cause-1].status() == Cancelled) {
				causes[n], via = cause, need
			}
		}
		if cause := causes[n] - 1; cause >= 0 {
			stuck = append(stuck, Stuck{ID: s.id(n), Behind: s.id(cause), Because: s.nodes[cause].status(), Via: s.id(via)})
		}
	}
	return stuck
}
