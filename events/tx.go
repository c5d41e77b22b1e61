package events

import (
	"bytes"
	"cmp"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"strings"
	"time"

	"github.com/oklog/ulid/v2"

	"sdj/gitcore"
)

// Tx is a change to the ledger in the making. Its State shows its own writes.
// Once one of its methods has failed it cannot be committed: Update returns
// that error even if the callback does not.
type Tx struct {
	*State
	by       string
	now      time.Time
	mask     func(string) string
	subjects []string
	failure  error
	pushes   []gitcore.Ref
}

// Append records an event, if the state machine allows it, and returns it as stored.
func (tx *Tx) Append(e Event) (_ Event, err error) {
	defer tx.watch(&err)
	n, err := tx.lookup(e.Task)
	if err != nil {
		return e, err
	}
	e.V, e.ID, e.Time, e.Seq = formatVersion, newID(), tx.now, 0
	e.Task, e.By = tx.id(n), cmp.Or(e.By, tx.by)
	e = e.tidy(tx.clean)
	if err := cmp.Or(e.check(), tx.checkTransition(n, e)); err != nil {
		return e, err
	}
	if err := tx.checkGraph(n, e); err != nil {
		return e, err
	}
	return tx.record(e)
}

// record gives an event that has been checked the next number.
func (tx *Tx) record(e Event) (Event, error) {
	e.Seq = 0
	seq := tx.EventCount() + 1
	if err := put(tx, eventPath(seq), e, string(e.Type)+" "+e.Task); err != nil {
		return e, err
	}
	e.Seq = seq
	return e, tx.apply(e)
}

// AttachPlan stores the plan that an agent is given, and returns its path.
func (tx *Tx) AttachPlan(id, plan string) (file string, err error) {
	defer tx.watch(&err)
	n, err := tx.lookup(id)
	if err != nil {
		return "", err
	}
	return tx.attach(n, planFile, newID()+".md", []byte(tx.clean(plan)))
}

// AttachResult stores the result of an attempt at r.Task, and returns its path.
func (tx *Tx) AttachResult(r Result) (file string, err error) {
	defer tx.watch(&err)
	n, err := tx.lookup(r.Task)
	if err != nil {
		return "", err
	}
	r.Task = tx.id(n)
	content, err := encode(r)
	if err != nil {
		return "", err
	}
	if content, err = mapStrings(content, tx.clean); err != nil {
		return "", err
	}
	return tx.attach(n, resultFile, newID()+".json", content)
}

// attach numbers a plan or a result, so that its place does not depend on a clock.
func (tx *Tx) attach(n int32, kind fileKind, name string, content []byte) (string, error) {
	id := tx.id(n)
	dir, count, subject := planDir(id), &tx.nodes[n].plans, "plan "
	if kind == resultFile {
		dir, count, subject = resultDir(id), &tx.nodes[n].results, "result "
	}
	*count++
	file := fmt.Sprintf("%s/%06d-%s", dir, *count, name)
	return file, tx.write(file, content, subject+id)
}

// mapStrings rewrites every string value of an indented JSON document, so that
// a field added to a record cannot be forgotten by the masking.
func mapStrings(document []byte, change func(string) string) ([]byte, error) {
	var out []byte
	for {
		start := bytes.IndexByte(document, '"')
		if start < 0 {
			return append(out, document...), nil
		}
		end := start + 1
		for ; document[end] != '"'; end++ {
			if document[end] == '\\' {
				end++
			}
		}
		out = append(out, document[:start]...)
		literal := document[start : end+1]
		document = document[end+1:]
		var text string
		if err := json.Unmarshal(literal, &text); err != nil {
			return nil, err
		}
		if changed := change(text); changed != text && document[0] != ':' {
			literal, _ = json.Marshal(changed) // a string always encodes
		}
		out = append(out, literal...)
	}
}

func newID() string { return ulid.MustNew(ulid.Now(), rand.Reader).String() }

func (tx *Tx) clean(text string) string {
	if text == "" {
		return ""
	}
	return strings.ToValidUTF8(tx.mask(text), "\uFFFD")
}

func (tx *Tx) watch(err *error) { tx.failure = cmp.Or(tx.failure, *err) }

func put[T any](tx *Tx, file string, record T, subject string) error {
	content, err := encode(record)
	if err != nil {
		return err
	}
	return tx.write(file, content, subject)
}

func (tx *Tx) write(file string, content []byte, subject string) error {
	if len(content) > maxFileBytes {
		return gitcore.Invalid("%s would be larger than %d MiB; shorten it", file, maxFileBytes>>20)
	}
	tx.unsaved[file], tx.schedule = content, nil
	tx.subjects = append(tx.subjects, subject)
	return nil
}

// build stores what was written as a commit. If nothing was, that is the commit it began on.
func (tx *Tx) build() (gitcore.Commit, error) {
	if len(tx.unsaved) == 0 {
		return tx.head, nil
	}
	if tx.head.ID == "" {
		tx.unsaved[formatPath] = formatContent()
	}
	return tx.store.build(tx.head, tx.unsaved, nil, tx.message())
}

// message is the commit message: what was done, in the words of the commands.
func (tx *Tx) message() string {
	const shown = 3
	subject := strings.Join(tx.subjects[:min(shown, len(tx.subjects))], ", ")
	if more := len(tx.subjects) - shown; more > 0 {
		subject += fmt.Sprintf(" and %d more", more)
	}
	return subject + "\n"
}
