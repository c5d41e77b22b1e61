package events

import (
	"cmp"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"sdj/gitcore"
)

// Add records a new task and returns its id, which is generated if t has none.
func (tx *Tx) Add(t Task) (id string, err error) {
	defer tx.watch(&err)
	for taken := t.ID == ""; taken; _, taken = tx.find(t.ID) {
		t.ID = shortID(rand.Text())
	}
	if t, err = tx.prepare(t); err != nil {
		return "", err
	}
	if n, taken := tx.find(t.ID); taken {
		return "", tx.duplicateError(t.ID, n)
	}
	return t.ID, tx.create([]Task{t})
}

// Edit replaces the definition of task t.ID. It reports whether anything differed.
func (tx *Tx) Edit(t Task) (changed bool, err error) {
	defer tx.watch(&err)
	stored, err := tx.taskFiles(t.ID)
	if err != nil {
		return false, err
	}
	file := stored[0]
	t.ID = file.ID
	if t, err = tx.prepare(t); err != nil {
		return false, err
	}
	if t = tx.withStoredNeeds(t); reflect.DeepEqual(t, file.Task) {
		return false, nil
	}
	file.Task, file.AfterEvent = t, tx.EventCount()
	return true, tx.save([]taskFile{file}, "edit ")
}

// Imported says what became of the drafts of an import, by id.
type Imported struct {
	Added   []string `json:"added"`
	Present []string `json:"present"`   // on the ledger already, and left as they are
	Differ  []string `json:"differing"` // those present whose draft says something else
}

// Import adds the drafts that are not on the ledger yet. They may need each
// other, in any order. A draft without an id gets one from its content, so that
// importing it again finds it.
func (tx *Tx) Import(drafts []Draft) (report Imported, err error) {
	defer tx.watch(&err)
	if drafts, err = tx.prepareDrafts(drafts); err != nil {
		return report, err
	}
	report = Imported{Added: []string{}, Present: []string{}}
	var fresh, present []Task
	var finished []Draft
	for _, d := range drafts {
		switch n, taken := tx.find(d.ID); {
		case !taken:
			fresh, report.Added = append(fresh, d.Task), append(report.Added, d.ID)
			if d.State.Finished() {
				finished = append(finished, d)
			}
		case tx.id(n) != d.ID:
			return report, tx.duplicateError(d.ID, n)
		default:
			present, report.Present = append(present, d.Task), append(report.Present, d.ID)
		}
	}
	if err := tx.create(fresh); err != nil {
		return report, err
	}
	if err := tx.recordStates(finished); err != nil {
		return report, err
	}
	report.Differ, err = tx.differing(present, report.Present)
	return report, err
}

func (tx *Tx) prepareDrafts(drafts []Draft) ([]Draft, error) {
	drafts = slices.Clone(drafts)
	seen, twins := make(map[string]bool, len(drafts)), map[string]int{}
	for i := range drafts {
		d := &drafts[i]
		if d.ID == "" {
			// Unmasked, since what is masked depends on who runs the import.
			t := d.tidy(strings.TrimSpace)
			content := fmt.Sprintf("%q %q %q %q", t.Title, strings.Fields(t.Body), t.Needs, t.Paths)
			twins[content]++
			digest := sha256.Sum256(fmt.Appendf(nil, "%s %d", content, twins[content]))
			d.ID = shortID(base32.StdEncoding.EncodeToString(digest[:]))
		}
		var err error
		if d.Task, err = tx.prepare(d.Task); err != nil {
			return nil, fmt.Errorf("entry %d of the import: %w", i+1, err)
		}
		key := strings.ToLower(d.ID)
		switch {
		case seen[key]:
			return nil, gitcore.Invalid("duplicate task id %q in the import (letter case does not count); give each task its own id", d.ID)
		case cmp.Or(d.State, Todo) != Todo && !d.State.Finished():
			return nil, gitcore.Invalid("task %s cannot be imported as %.40q; use todo, done or cancelled", d.ID, d.State)
		}
		seen[key] = true
	}
	return drafts, nil
}

func (tx *Tx) recordStates(finished []Draft) error {
	for _, d := range finished {
		e := Event{Type: EventComplete, Task: d.ID, Imported: true}
		if d.State == Cancelled {
			e.Type = EventCancel
		}
		if _, err := tx.Append(e); err != nil {
			return err
		}
	}
	return nil
}

func (tx *Tx) differing(drafts []Task, ids []string) ([]string, error) {
	stored, err := tx.Tasks(ids...)
	differ := []string{}
	for i, t := range stored {
		if !reflect.DeepEqual(t, tx.withStoredNeeds(drafts[i])) {
			differ = append(differ, t.ID)
		}
	}
	return differ, err
}

// shortID keeps 45 bits of a base32 text. Two clones that each add 10,000 tasks
// meet the same id about three times in a million.
func shortID(random string) string { return "t-" + strings.ToLower(random[:9]) }

func (tx *Tx) duplicateError(id string, existing int32) error {
	return gitcore.Invalid("duplicate task id %q: task %s already exists; choose another id, or change that task with `git sdj edit %[2]s`", id, tx.id(existing))
}

func (tx *Tx) prepare(t Task) (Task, error) {
	if tx.mask(t.ID) != t.ID {
		return t, gitcore.Invalid("CFG-002: the task id looks like a secret; choose another id")
	}
	t = t.tidy(tx.clean)
	return t, t.check()
}

// withStoredNeeds spells each need as its task does.
func (tx *Tx) withStoredNeeds(t Task) Task {
	t.Needs = tidyList(t.Needs, func(id string) string {
		if n, ok := tx.find(id); ok {
			return tx.id(n)
		}
		return id
	})
	return t
}

func (tx *Tx) create(tasks []Task) error {
	for _, t := range tasks {
		tx.insert(t.ID)
	}
	created := make([]taskFile, len(tasks))
	for i, t := range tasks {
		created[i] = taskFile{Task: tx.withStoredNeeds(t), Ordinal: tx.lastOrdinal + i + 1, UID: newID()}
	}
	return tx.save(created, "add ")
}

func (tx *Tx) save(definitions []taskFile, verb string) error {
	cycle, err := tx.define(definitions)
	if err != nil {
		return err
	}
	if cycle != nil {
		return tx.cycleError(cycle)
	}
	for _, file := range definitions {
		if err := put(tx, taskPath(file.ID), file, verb+file.ID); err != nil {
			return err
		}
	}
	return nil
}
