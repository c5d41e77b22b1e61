package events

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"sdj/gitcore"
)

// maxGap is the longest run of missing events that is taken for a loss. A file
// further ahead than that is taken for a stray.
const maxGap = 1000

// flaw is a file that the fold could not take as it is.
type flaw struct {
	path string
	err  error
	// mended is the definition that the fold used instead, if any.
	mended *taskFile
	// void says that the fold kept the event's number and dropped its content.
	void bool
}

// folding is one pass of the fold over a set of new and changed files.
type folding struct {
	*table
	contents files
	flaws    []flaw
}

// fold advances the table by the files that were added or edited since it was
// last advanced. It is pure, and the order in which the files were written
// does not matter. It carries on past a flawed file as a repair would.
func (t *table) fold(contents files) []flaw {
	f := folding{table: t, contents: contents}
	var definitions []taskFile
	var seqs []int
	attachments := map[string]place{}
	for file, content := range contents {
		switch at := locate(file); at.kind {
		case definitionFile:
			if definition, err := parseDefinition(at.task, content); f.accept(file, err) {
				definitions = append(definitions, definition)
			}
		case eventFile:
			seqs = append(seqs, at.seq)
		case planFile, resultFile:
			attachments[file] = at
		case repairFile:
			_, err := parseRepair(content)
			f.accept(file, err)
		case strayFile:
			f.accept(file, errors.New("no such file belongs on a ledger"))
		case formatFile:
		}
	}
	f.foldDefinitions(definitions)
	f.foldEvents(seqs)
	for file, at := range attachments {
		f.accept(file, f.attach(at, contents[file]))
	}
	return f.flaws
}

func (f *folding) accept(file string, err error) bool {
	if err != nil {
		f.flaws = append(f.flaws, flaw{path: file, err: err})
	}
	return err == nil
}

func parseDefinition(id string, content []byte) (taskFile, error) {
	file, err := decode[taskFile](content)
	if err == nil && file.ID != id {
		err = fmt.Errorf("it holds task %.80q", file.ID)
	}
	return file, cmp.Or(err, file.check())
}

func (f *folding) foldDefinitions(definitions []taskFile) {
	slices.SortFunc(definitions, func(a, b taskFile) int {
		return cmp.Or(cmp.Compare(a.Ordinal, b.Ordinal), strings.Compare(a.ID, b.ID))
	})
	definitions = slices.DeleteFunc(definitions, func(d taskFile) bool {
		n, known := f.find(d.ID)
		if !known {
			f.insert(d.ID)
		} else if f.id(n) != d.ID {
			return !f.accept(taskPath(d.ID), fmt.Errorf("task %s has that id already", f.id(n)))
		}
		return false
	})
	for i := range definitions {
		for _, need := range definitions[i].Needs {
			if _, known := f.find(need); !known {
				f.dropNeed(&definitions[i], need, "is unknown")
			}
		}
	}
	for {
		cycle, _ := f.define(definitions) // every need is known by now
		if cycle == nil || !f.breakCycle(cycle, definitions) {
			return
		}
	}
}

func (f *folding) dropNeed(d *taskFile, need, why string) {
	d.Needs = slices.DeleteFunc(slices.Clone(d.Needs), func(id string) bool { return strings.EqualFold(id, need) })
	f.flaws = append(f.flaws, flaw{path: taskPath(d.ID), err: fmt.Errorf("its need %.80q %s", need, why), mended: d})
}

// breakCycle drops the need of the cycle's oldest task: it points at a younger
// task, which only an edit can have done.
func (f *folding) breakCycle(cycle []int32, definitions []taskFile) bool {
	oldest := slices.Index(cycle, slices.Min(cycle))
	id, need := f.id(cycle[oldest]), f.id(cycle[(oldest+1)%len(cycle)])
	i := slices.IndexFunc(definitions, func(d taskFile) bool { return d.ID == id })
	if i < 0 {
		return f.accept(taskPath(id), f.cycleError(cycle))
	}
	f.dropNeed(&definitions[i], need, "closes a cycle")
	return true
}

// define gives nodes that exist their definitions. It returns a cycle that
// their needs have closed, if there is one.
func (t *table) define(definitions []taskFile) (cycle []int32, err error) {
	var suspects, needs []int32
	for _, d := range definitions {
		n, _ := t.find(d.ID)
		needs = needs[:0]
		for _, id := range d.Needs {
			need, known := t.find(id)
			if !known {
				return nil, gitcore.Invalid("task %s needs the unknown task %.80q; add that task first, or correct the id (`git sdj list` shows them)", d.ID, id)
			}
			needs = append(needs, need)
		}
		task := &t.nodes[n]
		// A task that is new and needs only older ones cannot be the first of a cycle.
		if isNew := task.title.length == 0; len(needs) > 0 && (!isNew || slices.Max(needs) >= n) {
			suspects = append(suspects, n)
		}
		task.title, task.needs = t.putString(d.Title), t.putEdges(needs)
		task.priority, task.estimate, task.afterEvent = int32(d.Priority), d.Estimate.seconds(), uint32(d.AfterEvent)
		task.human, task.milestone = d.Human, d.Milestone
		t.lastOrdinal = max(t.lastOrdinal, d.Ordinal)
	}
	if len(suspects) > 0 {
		_, cycle = t.walk(suspects, nil)
	}
	return cycle, nil
}

func (f *folding) foldEvents(seqs []int) {
	slices.Sort(seqs)
	for _, seq := range seqs {
		if gap := seq - len(f.trail) - 1; gap < 0 || gap > maxGap {
			f.accept(eventPath(seq), fmt.Errorf("it does not follow event %d", len(f.trail)))
			continue
		}
		for len(f.trail)+1 < seq {
			f.voidNext(errors.New("a later event exists, but not this one"))
		}
		if err := f.applyFile(f.contents[eventPath(seq)]); err != nil {
			f.voidNext(err)
		}
	}
}

func (f *folding) applyFile(content []byte) error {
	e, err := decode[Event](content)
	if err = cmp.Or(err, e.check()); err != nil {
		return err
	}
	return f.apply(e)
}

func (f *folding) voidNext(why error) {
	f.trail = append(f.trail, 0)
	f.flaws = append(f.flaws, flaw{path: eventPath(len(f.trail)), err: why, void: true})
}

func (f *folding) attach(at place, content []byte) error {
	n, known := f.find(at.task)
	if !known || f.id(n) != at.task {
		return fmt.Errorf("there is no task %.80q", at.task)
	}
	if at.kind == planFile {
		f.nodes[n].plans++
		return nil
	}
	_, err := decode[Result](content)
	if err == nil {
		f.nodes[n].results++
	}
	return err
}
