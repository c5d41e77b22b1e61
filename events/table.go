package events

import (
	"slices"
	"strings"
	"time"
	"unsafe"

	"sdj/gitcore"
)

// table is the folded ledger in flat arrays that hold no pointers. The cache
// stores them as they are in memory, so loading one decodes nothing.
type table struct {
	nodes []node   // one for each task, in creation order
	slots []int32  // open-addressing index by id: a node's number plus one, or 0
	edges []int32  // the nodes' needs
	trail []uint32 // for event n, at n-1: the same task's previous event, or 0
	text  []byte   // the nodes' strings; only ever appended to
	// lastOrdinal is the highest creation ordinal in use.
	lastOrdinal int
}

// span is a stretch of table.text or table.edges.
type span struct{ start, length uint32 }

type node struct {
	id, title, progress, needs span

	priority   int32
	estimate   uint32 // seconds
	afterEvent uint32
	lastEvent  uint32
	plans      uint32
	results    uint32

	state            uint8 // index into statusByCode
	human, milestone bool
	_                byte
}

var statusByCode = [...]Status{Todo, Doing, Blocked, Done, Cancelled}

func (n *node) status() Status { return statusByCode[n.state] }

func (n *node) setStatus(s Status) { n.state = uint8(slices.Index(statusByCode[:], s)) }

func (t *table) str(s span) string {
	if s.length == 0 {
		return ""
	}
	return unsafe.String(&t.text[s.start], s.length)
}

func (t *table) putString(text string) span {
	t.text = append(t.text, text...)
	return span{uint32(len(t.text) - len(text)), uint32(len(text))}
}

func (t *table) id(n int32) string { return t.str(t.nodes[n].id) }

func (t *table) ids(nodes []int32) []string {
	ids := make([]string, len(nodes))
	for i, n := range nodes {
		ids[i] = t.id(n)
	}
	return ids
}

func (t *table) needs(n int32) []int32 {
	s := t.nodes[n].needs
	return t.edges[s.start : s.start+s.length]
}

func (t *table) putEdges(needs []int32) span {
	t.edges = append(t.edges, needs...)
	return span{uint32(len(t.edges) - len(needs)), uint32(len(needs))}
}

func (t *table) size() int32 { return int32(len(t.nodes)) }

// slot returns where id is in the index, or where it would go.
func (t *table) slot(id string) *int32 {
	mask := uint32(len(t.slots) - 1)
	for i := hashID(id) & mask; ; i = (i + 1) & mask {
		if n := t.slots[i]; n == 0 || strings.EqualFold(t.id(n-1), id) {
			return &t.slots[i]
		}
	}
}

// find looks a task up by its id, in any letter case.
func (t *table) find(id string) (int32, bool) {
	if len(t.slots) == 0 {
		return 0, false
	}
	n := *t.slot(id)
	return n - 1, n != 0
}

// insert adds a node for an id that find does not know.
func (t *table) insert(id string) int32 {
	if 2*len(t.nodes) >= len(t.slots) {
		t.slots = make([]int32, max(64, 2*len(t.slots)))
		for n := range t.size() {
			*t.slot(t.id(n)) = n + 1
		}
	}
	t.nodes = append(t.nodes, node{id: t.putString(id)})
	*t.slot(id) = t.size()
	return t.size() - 1
}

// compact drops the strings and needs that later changes have replaced.
func (t *table) compact() {
	packed := table{text: make([]byte, 0, len(t.text)), edges: make([]int32, 0, len(t.edges))}
	for i := range t.size() {
		n := &t.nodes[i]
		n.needs = packed.putEdges(t.needs(i))
		for _, s := range [...]*span{&n.id, &n.title, &n.progress} {
			*s = packed.putString(t.str(*s))
		}
	}
	t.text, t.edges = packed.text, packed.edges
}

// progress is what a task's events have left behind, beside its state.
type progress struct {
	owner       string
	claim       Claim
	mergeCommit string
	block       *Block
}

// pack joins the fields with NUL, which only the last of them can hold.
func (p progress) pack() string {
	fields := []string{p.owner, p.claim.Target, p.claim.Base, p.claim.Run, p.mergeCommit, "", "", ""}
	if b := p.block; b != nil {
		fields[5], fields[7] = string(b.Reason), b.Detail
		if b.ResumeAt != nil {
			fields[6] = b.ResumeAt.UTC().Format(time.RFC3339Nano)
		}
	}
	return strings.Join(fields, "\x00")
}

func unpackProgress(packed string) progress {
	var fields [7]string
	for i := range fields {
		fields[i], packed, _ = strings.Cut(packed, "\x00")
	}
	p := progress{owner: fields[0], claim: Claim{fields[1], fields[2], fields[3]}, mergeCommit: fields[4]}
	if fields[5] != "" {
		p.block = &Block{Reason: BlockReason(fields[5]), Detail: packed}
		if at, err := time.Parse(time.RFC3339Nano, fields[6]); err == nil {
			p.block.ResumeAt = &at
		}
	}
	return p
}

func (t *table) progress(n int32) progress { return unpackProgress(t.str(t.nodes[n].progress)) }

func (t *table) lookup(id string) (int32, error) {
	n, ok := t.find(id)
	if !ok {
		return 0, gitcore.Invalid("unknown task %.80q; `git sdj list` shows the ids", id)
	}
	return n, nil
}
