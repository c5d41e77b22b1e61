package importer

import (
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sdj/events"
)

const (
	lowestPriority = 4
	maxNotes       = 10_000 // of one file; the rest are only counted
)

// item is another tool's task. Its id, needs and parent are that tool's ids.
type item struct {
	events.Draft
	parent string
}

func newItem(id, title string) *item {
	it := &item{Draft: events.Draft{Task: events.NewTask(title), State: events.Todo}}
	it.ID = id
	return it
}

// backlog collects what a reader finds.
type backlog struct {
	items   []*item
	index   map[string]int
	notes   []string
	unnoted int
	leftOut map[string]int // how many tasks have each field that we have no place for
}

func (b *backlog) note(subject, format string, args ...any) {
	if len(b.notes) == maxNotes {
		b.unnoted++
		return
	}
	b.notes = append(b.notes, fmt.Sprintf("%.200s: ", subject)+fmt.Sprintf(format, args...))
}

// add reports whether the item was taken.
func (b *backlog) add(it *item) bool {
	if it.ID == "" {
		b.note(fmt.Sprintf("%.60q", it.Title), "skipped: it has no id")
		return false
	}
	if _, taken := b.index[it.ID]; taken {
		b.note(it.ID, "skipped %.60q: the id is repeated, and the first is kept", it.Title)
		return false
	}
	if b.index == nil {
		b.index = map[string]int{}
	}
	b.index[it.ID], b.items = len(b.items), append(b.items, it)
	return true
}

func (b *backlog) overfull() bool { return len(b.items) > maxTasks }

func (b *backlog) leaveOut(field string) {
	if b.leftOut == nil {
		b.leftOut = map[string]int{}
	}
	b.leftOut[field]++
}

func (b *backlog) noteLeftOut() {
	for _, field := range slices.Sorted(maps.Keys(b.leftOut)) {
		b.note(field, "not carried over (set on %d of the tasks)", b.leftOut[field])
	}
	if b.unnoted > 0 {
		b.notes = append(b.notes, fmt.Sprintf("%d more notes are not shown", b.unnoted))
	}
}

// hold keeps a task with a deferred, blocked or unknown status from starting by itself.
func (b *backlog) hold(it *item, status string) {
	it.Human = true
	b.note(it.ID, "status %.40q became todo, for a human to start", status)
}

func (b *backlog) setPriority(it *item, word string) {
	if priority, ok := priorityOf(word); ok {
		it.Priority = priority
	} else if word != "" {
		b.note(it.ID, "unknown priority %.40q became %d", word, it.Priority)
	}
}

// priorityOf reads "high", "P1" and "1".
func priorityOf(word string) (int, bool) {
	word = fold(word)
	if i := slices.Index([]string{"critical", "high", "medium", "low"}, word); i >= 0 {
		return i, true
	}
	n, err := strconv.Atoi(strings.TrimPrefix(word, "p"))
	return n, err == nil && 0 <= n && n <= lowestPriority
}

// fold makes "In Progress", "in_progress" and "in-progress" one word.
func fold(word string) string {
	return strings.Map(func(r rune) rune {
		if strings.ContainsRune(" \t\u00a0_'’-", r) {
			return -1
		}
		return r
	}, strings.ToLower(word))
}

// paragraphs joins the parts that are not blank.
func paragraphs(parts ...string) string {
	var kept []string
	for _, part := range parts {
		if part = strings.TrimSpace(part); part != "" {
			kept = append(kept, strings.ReplaceAll(part, "\r\n", "\n"))
		}
	}
	return strings.Join(kept, "\n\n")
}

func section(heading, text string) string {
	if strings.TrimSpace(text) == "" {
		return ""
	}
	return "## " + heading + "\n\n" + text
}

// derivedID is a valid id that recalls label and depends on nothing but its arguments.
func derivedID(label, identity string) string {
	words := strings.FieldsFunc(strings.ToLower(clip(label, 32)), func(r rune) bool {
		return (r < 'a' || r > 'z') && (r < '0' || r > '9')
	})
	digest := sha256.Sum256([]byte(identity))
	return strings.Join(append(words, strings.ToLower(base32.StdEncoding.EncodeToString(digest[:5]))), "-")
}

// clip keeps the whole characters in the first limit bytes.
func clip(text string, limit int) string {
	if len(text) <= limit {
		return text
	}
	return strings.ToValidUTF8(text[:limit], "")
}
