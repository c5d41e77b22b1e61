package events

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"sdj/gitcore"
)

// Options adjust a Ledger. The zero value is a writable ledger that masks nothing.
type Options struct {
	// Mask hides secrets. All free text passes through it before it is written.
	Mask func(string) string
	// KeepCache leaves the cache as it is, for a command that promises to change nothing.
	KeepCache bool
	// DenyWrites, if set, is what every write returns.
	DenyWrites error
	// Now stamps events. It is for people only: no order depends on it.
	Now func() time.Time
}

// Ledger is one project's ledger. It is safe for concurrent use, but calls take
// turns: a callback must not call the Ledger, nor wait for a goroutine that does.
type Ledger struct {
	project string
	options Options
	store   *store

	authority atomic.Pointer[Authority] // nil unless Follow was called

	mu    sync.Mutex
	cache cache
	state *State // nil until loaded, and after a transaction that was given up
}

// Open returns a project's ledger, which need not exist yet. It reads nothing.
func Open(repo *gitcore.Repo, project string, options Options) (*Ledger, error) {
	if err := CheckProject(project); err != nil {
		return nil, err
	}
	if options.Mask == nil {
		options.Mask = func(text string) string { return text }
	}
	if options.Now == nil {
		options.Now = time.Now
	}
	return &Ledger{
		project: project,
		options: options,
		store:   &store{repo: repo, ref: Ref(project)},
		cache:   cache{path: repo.StateDir("cache", project), readOnly: options.KeepCache},
	}, nil
}

// Project is the name that the ledger was opened with.
func (l *Ledger) Project() string { return l.project }

// View calls read with the newest state. It takes no lock on disk.
func (l *Ledger) View(read func(*State) error) error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if err := l.refresh(); err != nil {
		return err
	}
	return read(l.state)
}

// Update calls change with the newest state, and publishes what it wrote as one
// commit, or nothing if it fails. If another writer gets in between, change is
// called again, so it must have no effect but on tx and its own variables.
func (l *Ledger) Update(by string, change func(tx *Tx) error) error {
	if authority := l.authority.Load(); authority != nil {
		return l.newExchange(*authority).update(by, change)
	}
	return l.exclusively(func() error { return l.transact(by, change, l.commit) })
}

func (l *Ledger) transact(by string, change, commit func(tx *Tx) error) error {
	if err := l.refresh(); err != nil {
		return err
	}
	// A transaction works on the state itself, so unless it is published
	// the state has to be loaded again.
	state := l.state
	l.state = nil
	tx := l.begin(state, by)
	err := change(tx)
	if err = cmp.Or(err, tx.failure); err == nil {
		err = commit(tx)
	}
	if err == nil || tx.failure == nil && len(state.unsaved) == 0 {
		l.state, state.unsaved = state, nil
	}
	return err
}

func (l *Ledger) begin(state *State, by string) *Tx {
	state.unsaved = files{}
	return &Tx{State: state, by: by, now: l.now(), mask: l.options.Mask}
}

// Append records one event in a commit of its own, and returns it as stored.
func (l *Ledger) Append(e Event) (stored Event, err error) {
	err = l.Update(e.By, func(tx *Tx) (err error) {
		stored, err = tx.Append(e)
		return err
	})
	return stored, err
}

func (l *Ledger) now() time.Time { return l.options.Now().UTC().Truncate(time.Second) }

// exclusively runs a write. The lock only spares local writers from retrying:
// it is the compare-and-swap that keeps the ledger right.
func (l *Ledger) exclusively(write func() error) error {
	if l.options.DenyWrites != nil {
		return l.options.DenyWrites
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	lock, err := l.store.repo.Lock("ledger", l.project)
	if err != nil {
		return err
	}
	defer lock.Close()
	const attempts = 50
	for range attempts {
		l.store.gc = l.store.repo.WatchGC()
		if err = write(); !errors.Is(err, errOvertaken) {
			return err
		}
	}
	return fmt.Errorf("write the ledger: %w, %d times in a row; try again", err, attempts)
}

func (l *Ledger) commit(tx *Tx) error {
	if len(tx.unsaved) == 0 {
		return nil
	}
	head, err := tx.build()
	if err != nil {
		return err
	}
	if err := l.store.move(tx.head.ID, head.ID); err != nil {
		return err
	}
	l.committed(tx, head)
	return nil
}

func (l *Ledger) committed(tx *Tx, head gitcore.Commit) {
	tx.head = head
	if l.cache.advance(&tx.table, head.ID, tx.unsaved) {
		l.store.repo.PackLoose()
	}
}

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
	if l.catchUp(head) {
		return nil
	}
	report, err := l.rebuild(head)
	if err == nil && len(report.Problems) > 0 {
		err = &DamageError{l.store.ref, report.Problems}
	}
	return err
}

// catchUp folds in what other writers have added. It gives up at anything
// unusual, an error included, and leaves that to rebuild, which can explain it.
func (l *Ledger) catchUp(head gitcore.Commit) bool {
	contents, ok := l.state.advance(head)
	if ok {
		l.cache.advance(&l.state.table, head.ID, contents)
	}
	return ok
}

// advance folds in the files up to head and returns them. If it fails, the state is spoilt.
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

// additions is the difference between two tips, provided that the commits
// between them did only what a transaction can do.
func (s *store) additions(since gitcore.OID, head gitcore.Commit) ([]gitcore.Change, bool) {
	if since == "" || head.ID == "" {
		return nil, false
	}
	base, err := s.repo.ReadCommit(string(since))
	if err != nil || base.ID == "" {
		return nil, false
	}
	if !slices.Equal(head.Parents, []gitcore.OID{since}) && !s.onlyAdded(base, head) {
		return nil, false
	}
	return s.routineDiff(base, head)
}

func (s *store) routineDiff(from, to gitcore.Commit) ([]gitcore.Change, bool) {
	changes, err := s.repo.DiffTrees(from.Tree, to.Tree)
	return changes, err == nil && !slices.ContainsFunc(changes, func(c gitcore.Change) bool { return !isRoutine(c) })
}

// onlyAdded reports whether head continues base, by commits that rewrote nothing.
func (s *store) onlyAdded(base, head gitcore.Commit) bool {
	if chain, ok := s.shortChain(base.ID, head); ok {
		for _, commit := range slices.Backward(chain) {
			if _, ok := s.routineDiff(base, commit); !ok {
				return false
			}
			base = commit
		}
		return true
	}
	rewrites, err := s.repo.Rewrites(base.ID, head.ID)
	if err != nil || slices.ContainsFunc(rewrites, func(r gitcore.Rewrite) bool { return !isRoutine(r.Change) }) {
		return false
	}
	continues, err := s.repo.IsAncestor(base.ID, head.ID)
	return err == nil && continues
}

func isRoutine(change gitcore.Change) bool {
	switch locate(change.Path).kind {
	case definitionFile:
		return change.New.ID != ""
	case eventFile, planFile, resultFile:
		return change.Old.ID == ""
	default:
		return false
	}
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
