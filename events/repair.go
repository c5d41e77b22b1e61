package events

import (
	"errors"
	"strings"
	"time"

	"sdj/gitcore"
)

// Repair is the audit record that a repair leaves in repairs/.
type Repair struct {
	V        int         `json:"v"`
	ID       string      `json:"id"`
	Time     time.Time   `json:"ts"`
	By       string      `json:"by"`
	Reason   string      `json:"reason"`
	Damaged  gitcore.OID `json:"damaged_commit"`
	Problems []Problem   `json:"problems"`
}

func parseRepair(content []byte) (Repair, error) {
	repair, err := decode[Repair](content)
	if err == nil && (repair.By == "" || repair.Reason == "") {
		err = errors.New("a repair needs by and reason")
	}
	return repair, err
}

// Report is the outcome of checking a ledger against its history.
type Report struct {
	Tasks    int       `json:"tasks"`
	Events   int       `json:"events"`
	Problems []Problem `json:"problems"`
	Repairs  []Repair  `json:"repairs"`
}

// Check reads the whole ledger and its history, and trusts no cache. Damage is
// in the report and is not an error.
func (l *Ledger) Check() (Report, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	head, err := l.store.head()
	if err != nil {
		return Report{}, err
	}
	return l.rebuild(head)
}

// Repair puts back what was changed or removed and voids what never was valid,
// in one commit with its own record. It returns the problems that it found, and
// writes nothing if there are none.
func (l *Ledger) Repair(by, reason string) (report Report, err error) {
	if strings.TrimSpace(reason) == "" {
		return report, gitcore.Invalid("STA-001: a repair needs a reason; add --reason TEXT")
	}
	err = l.exclusively(func() error {
		head, err := l.store.head()
		if err != nil {
			return err
		}
		found, err := l.rebuild(head)
		if report = found; err != nil || len(found.Problems) == 0 {
			return err
		}
		record := Repair{formatVersion, newID(), l.now(), l.options.Mask(by), l.options.Mask(reason), head.ID, found.Problems}
		if head, err = l.publishRepair(head, record); err != nil {
			return err
		}
		if report, err = l.rebuild(head); err == nil && len(report.Problems) > 0 {
			err = &DamageError{l.store.ref, report.Problems}
		}
		report.Problems = record.Problems
		return err
	})
	return report, err
}

func (l *Ledger) publishRepair(head gitcore.Commit, record Repair) (_ gitcore.Commit, err error) {
	written := files{}
	var changes []gitcore.Change
	for i, p := range record.Problems {
		record.Problems[i].Detail = l.options.Mask(p.Detail)
		switch {
		case p.Path == formatPath:
			written[p.Path] = formatContent()
		case p.Remedy == remedyRewrite:
			written[p.Path], err = encode(p.mended)
		case p.Remedy == remedyVoid:
			written[p.Path], err = encode(Event{V: formatVersion, ID: newID(), Time: record.Time, Type: EventVoid, By: record.By, Msg: record.Reason})
		default:
			changes = append(changes, gitcore.Change{Path: p.Path, New: p.original})
		}
		if err != nil {
			return head, err
		}
	}
	if written["repairs/"+record.ID+".json"], err = encode(record); err != nil {
		return head, err
	}
	repaired, err := l.store.build(head, written, changes, "repair\n\n"+record.Reason)
	if err != nil {
		return head, err
	}
	return repaired, l.store.move(head.ID, repaired.ID)
}
