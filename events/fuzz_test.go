package events

import (
	"bytes"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"sdj/gitcore"
	"sdj/testrepo"
)

// soundFiles returns the files of a small ledger that real writes made.
func soundFiles(f *testing.F) files {
	l := open(f, testrepo.New(f).Open(), "p", Options{})
	add(f, l, task("a"), task("b", "a"), task("c", "a", "b"))
	for _, e := range []Event{
		{Type: EventClaim, Target: "main", Run: "r"},
		{Type: EventBlock, Msg: "why", Block: &Block{Reason: "manual", Detail: "why"}},
		{Type: EventUnblock},
		{Type: EventEstimate, Estimate: Duration(90e9)},
		{Type: EventComplete},
		{Type: EventReopen, Msg: "again"},
	} {
		e.Task, e.By = "a", "sam"
		_, err := l.Append(e)
		must(f, err)
	}
	head, err := l.store.head()
	must(f, err)
	changes, err := l.store.repo.DiffTrees("", head.Tree)
	must(f, err)
	contents, err := l.store.contents(changes)
	must(f, err)
	contents[resultDir("a")+"/1.json"] = []byte(`{"summary": "Done."}`)
	return contents
}

func entriesOf(t table) []Entry { return (&State{table: t}).Entries() }

// STA-001: whatever a file holds, the fold ends in a graph without a cycle,
// blames only files that exist or are missing events, and repeats itself.
func FuzzFold(f *testing.F) {
	sound := soundFiles(f)
	paths := append(slices.Sorted(maps.Keys(sound)), taskPath("A"), taskPath("d"), eventPath(7), eventPath(9), "repairs/1.json")
	for i, path := range paths {
		next := (i + 1) % len(paths)
		f.Add(uint8(i), sound[path], uint8(next), sound[paths[next]])
	}
	f.Add(uint8(slices.Index(paths, taskPath("a"))), bytes.Replace(sound[taskPath("a")], []byte(`"id"`), []byte(`"needs": ["c", "x"], "id"`), 1), uint8(0), sound[paths[0]])
	f.Fuzz(func(t *testing.T, first uint8, firstContent []byte, second uint8, secondContent []byte) {
		contents := maps.Clone(sound)
		contents[paths[int(first)%len(paths)]], contents[paths[int(second)%len(paths)]] = firstContent, secondContent
		var folded, again table
		flaws := folded.fold(contents)
		for _, flaw := range flaws {
			if _, exists := contents[flaw.path]; !exists && !flaw.void {
				t.Fatalf("%s is blamed, and does not exist: %v", flaw.path, flaw.err)
			}
		}
		state := State{table: folded}
		if _, cycle := state.walk(state.where(func(int32) bool { return true }), nil); cycle != nil {
			t.Fatalf("a cycle is left: %v", state.ids(cycle))
		}
		equal(t, len(state.Ready(0)), state.Summary().Ready)
		equal(t, len(again.fold(contents)), len(flaws))
		again.compact()
		equal(t, entriesOf(again), state.Entries())
	})
}

// STA-001: a cache file that is cut short or overwritten in part gives the true
// state of some tip, or none.
func FuzzDamagedCache(f *testing.F) {
	const base, tip = gitcore.OID("base"), gitcore.OID("tip")
	older := soundFiles(f)
	tail := files{eventPath(6): older[eventPath(6)]}
	delete(older, eventPath(6))
	written := cache{path: filepath.Join(f.TempDir(), "p")}
	var folded table
	want := map[gitcore.OID][]Entry{"": {}}
	equal(f, len(folded.fold(older)), 0)
	written.advance(&folded, base, nil)
	want[base] = entriesOf(folded)
	equal(f, len(folded.fold(tail)), 0)
	written.advance(&folded, tip, tail)
	want[tip] = entriesOf(folded)
	_, loaded := written.load()
	equal(f, loaded, tip)

	for _, inTail := range []bool{false, true} {
		for _, at := range []uint16{0, 8, 72, 144, 152, 184, 300} {
			f.Add(inTail, at, []byte{0xff, 1}, uint16(0))
		}
		f.Add(inTail, uint16(0), []byte{}, uint16(9))
	}
	f.Fuzz(func(t *testing.T, inTail bool, at uint16, patch []byte, cut uint16) {
		path := written.snapshotPath()
		if inTail {
			path = written.tailPath()
		}
		whole, err := os.ReadFile(path)
		must(t, err)
		defer func() { must(t, os.WriteFile(path, whole, 0o666)) }()
		damaged := slices.Clone(whole)
		copy(damaged[int(at)%len(whole):], patch)
		must(t, os.WriteFile(path, damaged[:len(whole)-int(cut)%(len(whole)+1)], 0o666))
		got, loaded := written.load()
		equal(t, entriesOf(got), want[loaded])
	})
}
