package events

import (
	"cmp"
	"errors"
	"fmt"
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
	tx.head = head
	l.grew(tx.State, tx.unsaved)
	return nil
}

// grew does the upkeep that follows a move of the ref to state's head.
func (l *Ledger) grew(state *State, added files) {
	if l.cache.advance(&state.table, state.head.ID, added) {
		l.store.repo.PackLoose()
	}
}
