package events

import (
	"slices"
	"time"

	"sdj/gitcore"
)

// State is the ledger as of one commit. It is valid only inside the View or
// Update call that handed it out; the values that it returns may be kept.
// Every method takes ids in any letter case.
type State struct {
	table
	store    *store
	head     gitcore.Commit
	unsaved  files     // what the transaction in progress has written
	schedule *schedule // computed on demand
}

// Entry is where one task stands.
type Entry struct {
	ID        string   `json:"id"`
	Title     string   `json:"title"`
	State     Status   `json:"state"`
	Needs     []string `json:"needs"`
	Priority  int      `json:"priority"`
	Owner     string   `json:"owner"`
	Ready     bool     `json:"ready"`
	Critical  bool     `json:"critical"`
	Block     *Block   `json:"block"`
	Estimate  Duration `json:"estimate"`
	Human     bool     `json:"human"`
	Milestone bool     `json:"milestone"`

	Claim       Claim  `json:"-"`
	MergeCommit string `json:"-"`
}

// Claim is what a task's latest claim recorded, as later unblocks amended it.
type Claim struct {
	Target string
	Base   string
	Run    string // the run that holds the task; empty if a person does, or nobody
}

// Tip is the ledger's commit. It is empty before the first write.
func (s *State) Tip() gitcore.OID { return s.head.ID }

// Len is the number of tasks.
func (s *State) Len() int { return len(s.nodes) }

// EventCount is the number of events, and so the Seq of the latest.
func (s *State) EventCount() int { return len(s.trail) }

// Entry returns one task's standing. An unknown id is a gitcore.InputError.
func (s *State) Entry(id string) (Entry, error) {
	n, err := s.lookup(id)
	if err != nil {
		return Entry{}, err
	}
	return s.entry(n), nil
}

// Entries lists the tasks in any of the given states, or all, in creation order.
func (s *State) Entries(states ...Status) []Entry {
	return s.entries(s.where(func(n int32) bool {
		return len(states) == 0 || slices.Contains(states, s.nodes[n].status())
	}))
}

// Ordered lists every task, each after its needs and otherwise in creation order.
func (s *State) Ordered() []Entry {
	order, _ := s.walk(s.all(), nil)
	return s.entries(order)
}

// Ready lists the tasks that can be claimed, in the order in which to start
// them (SEL-001). A limit of 0 means all.
func (s *State) Ready(limit int) []Entry {
	nodes := s.where(s.ready)
	s.sortForStart(nodes, s.timing())
	if limit > 0 && limit < len(nodes) {
		nodes = nodes[:limit]
	}
	return s.entries(nodes)
}

// ReadyForHumans lists the tasks that could start, but never do so by themselves.
func (s *State) ReadyForHumans() []Entry {
	return s.entries(s.where(func(n int32) bool { return s.nodes[n].human && s.ready(n) }))
}

// Summary is the whole ledger in a few numbers.
type Summary struct {
	Counts       map[Status]int `json:"counts"`
	Total        int            `json:"total"`
	Ready        int            `json:"ready"`
	CriticalPath Duration       `json:"critical_path"` // estimated length of the longest unfinished chain
}

// Summary counts the tasks. Every state has a count, if only 0.
func (s *State) Summary() Summary {
	sum := Summary{Counts: map[Status]int{}, Total: s.Len()}
	var counts [len(statusByCode)]int
	for n := range s.size() {
		counts[s.nodes[n].state]++
		if s.ready(n) {
			sum.Ready++
		}
	}
	for code, count := range counts {
		sum.Counts[statusByCode[code]] = count
	}
	const longestDuration = int64(1<<63-1) / int64(time.Second)
	sum.CriticalPath = Duration(min(s.timing().length, longestDuration)) * Duration(time.Second)
	return sum
}

// Closure lists the unfinished work behind the given tasks: they and all that
// they need, however indirectly, each after its needs. A finished task is left
// out, and so is what only it needs.
func (s *State) Closure(ids ...string) ([]string, error) {
	roots := make([]int32, len(ids))
	for i, id := range ids {
		var err error
		if roots[i], err = s.lookup(id); err != nil {
			return nil, err
		}
	}
	order, _ := s.walk(roots, func(n int32) bool { return s.nodes[n].status().Finished() })
	return s.ids(order), nil
}

// Dependants lists every task downstream of id, each after its needs.
func (s *State) Dependants(id string) ([]string, error) {
	n, err := s.lookup(id)
	if err != nil {
		return nil, err
	}
	return s.ids(s.dependants(n)), nil
}

func (s *State) timing() *schedule {
	if s.schedule == nil {
		s.schedule = s.newSchedule()
	}
	return s.schedule
}

func (s *State) entries(nodes []int32) []Entry {
	entries := make([]Entry, len(nodes))
	for i, n := range nodes {
		entries[i] = s.entry(n)
	}
	return entries
}

func (s *State) entry(n int32) Entry {
	task, p := &s.nodes[n], s.progress(n)
	return Entry{
		ID: s.id(n), Title: s.str(task.title), State: task.status(), Needs: s.ids(s.needs(n)),
		Priority: int(task.priority), Estimate: task.estimated(), Human: task.human, Milestone: task.milestone,
		Ready: s.ready(n), Critical: !task.status().Finished() && s.timing().critical[n],
		Owner: p.owner, Block: p.block, Claim: p.claim, MergeCommit: p.mergeCommit,
	}
}

func (n *node) estimated() Duration { return Duration(n.estimate) * Duration(time.Second) }
