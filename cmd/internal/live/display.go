package live

import (
	"io"
	"maps"
	"os"
	"os/signal"
	"slices"
	"sync"
	"syscall"
	"time"

	"sdj/cmd/internal/limit"
	"sdj/cmd/internal/transcript"
	"sdj/events"
	"sdj/gitcore"
)

const (
	frameGap  = 150 * time.Millisecond // the least, however fast events come
	tickEvery = time.Second
)

// Display keeps the view on a terminal. It draws from a goroutine of its own,
// so a slow terminal holds no task up.
type Display struct {
	repo *gitcore.Repo
	home string // the project whose tasks need no prefix
	mask func(string) string

	mu      sync.Mutex
	pending []Event

	wake, closing, closed chan struct{}

	screen  screen
	board   board
	backlog backlog
	ledgers map[string]*events.Ledger
	tips    map[string]gitcore.OID // at which backlog was counted
}

// NewDisplay draws nothing until the first event.
func NewDisplay(terminal io.Writer, repo *gitcore.Repo, ledger *events.Ledger, mask func(string) string) *Display {
	d := &Display{
		repo: repo, home: ledger.Project(), mask: mask,
		wake: make(chan struct{}, 1), closing: make(chan struct{}), closed: make(chan struct{}),
		screen:  screen{out: terminal, colour: os.Getenv("NO_COLOR") == ""},
		ledgers: map[string]*events.Ledger{ledger.Project(): ledger},
	}
	go d.loop()
	return d
}

// Add queues events for the next frame.
func (d *Display) Add(batch ...Event) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.pending = append(d.pending, batch...); len(batch) > 0 {
		select {
		case d.wake <- struct{}{}:
		default:
		}
	}
}

// Close prints what is still to stay, and takes the view away.
func (d *Display) Close() {
	close(d.closing)
	<-d.closed
	d.screen.size() // notices a move to the background
	d.screen.draw(d.absorb(), nil, 0)
}

func (d *Display) loop() {
	defer close(d.closed)
	signals := make(chan os.Signal, 2)
	signal.Notify(signals, syscall.SIGWINCH, syscall.SIGTSTP)
	defer signal.Stop(signals)
	tick := time.NewTicker(tickEvery)
	defer tick.Stop()
	var due <-chan time.Time
	for {
		select {
		case <-d.closing:
			return
		case <-due:
			due = nil
			d.draw()
			continue
		case <-d.wake:
		case <-tick.C:
		case sig := <-signals:
			if sig == syscall.SIGTSTP {
				d.screen.suspend()
			}
		}
		if due == nil {
			due = time.After(frameGap)
		}
	}
}

// absorb applies the pending events, and returns the lines that they leave.
func (d *Display) absorb() (staying []line) {
	d.mu.Lock()
	batch := d.pending
	d.pending = nil
	d.mu.Unlock()
	for _, e := range batch {
		ended := d.board.apply(e)
		if p := e.Progress; p != nil && !e.Past && stays(p.Phase) {
			staying = append(staying, history(*p, Name(d.home, e.Project, p.Task), ended)...)
		}
		d.tips = nil // the runs or their scope may have changed
	}
	return staying
}

func (d *Display) draw() {
	staying := d.absorb()
	if len(d.board.runs) == 0 {
		d.screen.draw(staying, nil, 0)
		return
	}
	d.recount()
	for _, r := range d.board.runs {
		for _, t := range r.tasks {
			t.name = Name(d.home, r.Project, t.Task)
			t.readStep(d.repo.StateDir(transcript.Name(r.Project, t.Task)), d.mask)
		}
	}
	f := frame{board: &d.board, backlog: d.backlog, now: time.Now(), limitNow: limit.Now()}
	f.width, f.height = d.screen.size()
	d.screen.draw(staying, f.lines(), f.width)
}

// recount reads the backlog again if a ledger has moved.
func (d *Display) recount() {
	tips, runs := map[string]gitcore.OID{}, map[string][]*run{}
	for _, r := range d.board.runs {
		tips[r.Project], _ = d.repo.Resolve(events.Ref(r.Project))
		runs[r.Project] = append(runs[r.Project], r)
	}
	if maps.Equal(tips, d.tips) {
		return
	}
	fresh := backlog{titles: map[string]string{}}
	for _, project := range slices.Sorted(maps.Keys(runs)) {
		err := d.view(project, func(state *events.State) error {
			fresh.add(state, runs[project], func(id string) string { return Name(d.home, project, id) })
			return nil
		})
		if err != nil {
			return // the runner meets it too, and reports it
		}
	}
	d.backlog, d.tips = fresh, tips
}

func (d *Display) view(project string, read func(*events.State) error) (err error) {
	if d.ledgers[project] == nil {
		if d.ledgers[project], err = events.Open(d.repo, project, events.Options{KeepCache: true}); err != nil {
			return err
		}
	}
	return d.ledgers[project].View(read)
}

// Name is a task's id, after its project unless that is the viewer's.
func Name(home, project, id string) string {
	if project == home || id == "" {
		return id
	}
	return project + "/" + id
}
