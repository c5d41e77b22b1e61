package events

// Ordered lists every task, each after its needs and otherwise in creation order.
func (s *State) Ordered() []Entry {
	order, _ := s.walk(s.all(), nil)
	return s.entries(order)
}
