package events

import (
	"errors"

	"sdj/gitcore"
)

// refresh brings the state up to the ref.
func (l *Ledger) refresh() error {
	if l.state == nil {
		l.store.repo.WarmReads()
		// The cache is read before the ref and written after it, so it is never ahead.
		l.state = &State{store: l.store}
		l.state.table, l.state.head.ID = l.cache.load()
	}
	head, err := l.store.head()
	if err != nil {
		return err
	}
	if head.ID == l.state.head.ID {
		l.state.head = head
		return nil
	}
	if added, ok := l.state.advance(head); ok {
		l.cache.advance(&l.state.table, head.ID, added)
		return nil
	}
	report, err := l.rebuild(head)
	if err == nil && len(report.Problems) > 0 {
		err = &DamageError{l.store.ref, report.Problems}
	}
	return err
}

// advance folds in the files up to head and returns them. It gives up at anything
// unusual, an error included, and leaves a spoilt state for an audit to explain.
func (s *State) advance(head gitcore.Commit) (files, bool) {
	changes, ok := s.store.additions(s.head.ID, head)
	if !ok {
		return nil, false
	}
	contents, err := s.store.contents(changes)
	if err != nil || len(s.fold(contents)) > 0 {
		return nil, false
	}
	s.head, s.schedule = head, nil
	return contents, true
}

// rebuild audits the ledger and, if it is sound, makes that the state.
func (l *Ledger) rebuild(head gitcore.Commit) (Report, error) {
	l.state = nil
	folded, audit, err := l.store.audit(head)
	if errors.Is(err, gitcore.ErrMissing) {
		err = l.store.lost(err)
	}
	if err != nil {
		return Report{}, err
	}
	l.cache.forget()
	if len(audit.problems) == 0 {
		l.state = &State{table: folded, store: l.store, head: head}
		l.cache.advance(&l.state.table, head.ID, nil)
	}
	return Report{len(folded.nodes), len(folded.trail), audit.sortedProblems(), append([]Repair{}, audit.repairs...)}, nil
}
