package importer

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sdj/events"
)

var (
	backlogMarker = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^[ \t]*<!-- [A-Z_:]+:(?:BEGIN|END) -->[ \t]*\n?`)
	})
	zeroPadding = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(^|\D)0+(\d)`) })
)

func isBacklogTask(text string) bool {
	head, _ := cutFrontMatter(text)
	fields := splitFields(head)
	return fields.text("id") != "" && fields.text("status") != ""
}

func readBacklogTask(src source, b *backlog) error {
	r := backlogReader{backlog: b}
	r.addTask(src, events.Todo)
	r.resolveIDs()
	return nil
}

// backlogReader reads the folders of Backlog.md.
type backlogReader struct {
	*backlog
	read     tally
	statuses []string          // as configured, folded
	byKey    map[string]string // each id, by its backlogKey
}

func newBacklogReader(dir string) *backlogReader {
	return &backlogReader{backlog: &backlog{}, read: tally{name: dir}}
}

// readBacklogDir takes the root folder, the one above it, or a folder of task
// files. It finds no drafts in any other directory.
func readBacklogDir(dir string) (Result, error) {
	for _, root := range []string{dir, filepath.Join(dir, "backlog"), filepath.Join(dir, ".backlog")} {
		r := newBacklogReader(dir)
		if err := r.readRoot(root); err != nil || len(r.items) > 0 {
			return r.finish(err)
		}
	}
	if others, err := filesIn(dir, ".yaml", ".yml", ".json"); err != nil || len(others) > 0 {
		return Result{}, err
	}
	r := newBacklogReader(dir)
	return r.finish(cmp.Or(r.readStatuses(filepath.Join(dir, "..")), r.readFolder(dir, events.Todo)))
}

func (r *backlogReader) finish(err error) (Result, error) {
	if err != nil {
		return Result{}, err
	}
	r.resolveIDs()
	return r.result(formatBacklog), nil
}

func (r *backlogReader) readRoot(root string) error {
	drafts, err := filesIn(filepath.Join(root, "drafts"), ".md")
	for _, draft := range drafts {
		r.note(draft, "skipped: it is a draft")
	}
	return cmp.Or(err, r.readStatuses(root),
		r.readFolder(filepath.Join(root, "tasks"), events.Todo),
		r.readFolder(filepath.Join(root, "completed"), events.Done),
		r.readFolder(filepath.Join(root, "archive", "tasks"), events.Cancelled))
}

func (r *backlogReader) readStatuses(root string) error {
	files, err := filesIn(root, ".yml", ".yaml")
	i := slices.IndexFunc(files, func(file string) bool { return strings.HasPrefix(filepath.Base(file), "config.") })
	if i < 0 {
		return err
	}
	text, err := r.read.readFile(files[i])
	for _, status := range splitFields(text).list("statuses") {
		r.statuses = append(r.statuses, fold(status))
	}
	return err
}

// readFolder gives the state of the folder to each task in it that is not done.
func (r *backlogReader) readFolder(dir string, state events.Status) error {
	files, err := filesIn(dir, ".md")
	// Shorter numbers first, so that task-2 is older than task-10.
	numberEnd := func(file string) int { return strings.IndexAny(filepath.Base(file), " .") }
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(numberEnd(a), numberEnd(b)) })
	for _, file := range files {
		text, err := r.read.readFile(file)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		if r.addTask(source{name: file, text: text}, state); r.overfull() {
			return tooManyTasks(r.read.name)
		}
	}
	return err
}

func (r *backlogReader) addTask(src source, state events.Status) {
	head, body := cutFrontMatter(src.text)
	fields := splitFields(head)
	it := newItem(fields.text("id"), fields.text("title"))
	if it.ID == "" {
		r.note(src.name, "skipped: it has no front matter with an id")
		return
	}
	key := backlogKey(it.ID)
	if it.ID = cmp.Or(r.byKey[key], it.ID); !r.add(it) {
		return
	}
	if r.byKey == nil {
		r.byKey = map[string]string{}
	}
	r.byKey[key] = it.ID
	it.Body, it.State = backlogMarker().ReplaceAllString(body, ""), state
	it.Needs, it.parent = splitCommas(fields.list("dependencies")), fields.text("parent_task_id")
	r.setPriority(it, fields.text("priority"))
	r.setStatus(it, fields.text("status"))
	for _, field := range []string{"assignee", "labels"} {
		if strings.Trim(fields[field], "[]'\" \n") != "" {
			r.leaveOut(field)
		}
	}
}

func (r *backlogReader) setStatus(it *item, written string) {
	status := fold(written)
	configured := slices.Index(r.statuses, status)
	switch {
	case it.State == events.Done:
	case status == "wontdo":
		it.State = events.Cancelled
	case status == "done", configured >= 0 && configured == len(r.statuses)-1:
		it.State = events.Done
	case it.State == events.Cancelled, status == "", status == "todo", status == "inprogress":
	case configured < 0, status == "blocked", status == "deferred":
		r.hold(it, written)
	}
}

// resolveIDs spells each reference as its task does. The number alone will do,
// since references keep the old prefix when a project changes it.
func (r *backlogReader) resolveIDs() {
	number := func(id string) string {
		return strings.TrimLeftFunc(backlogKey(id), func(c rune) bool { return c < '0' || c > '9' })
	}
	byNumber := map[string]string{}
	for _, it := range slices.Backward(r.items) {
		byNumber[number(it.ID)] = it.ID
	}
	delete(byNumber, "")
	resolve := func(id string) string {
		if _, exact := r.index[id]; exact || id == "" {
			return id
		}
		return cmp.Or(r.byKey[backlogKey(id)], byNumber[number(id)], id)
	}
	for _, it := range r.items {
		it.parent = resolve(it.parent)
		for i, need := range it.Needs {
			it.Needs[i] = resolve(need)
		}
	}
}

func backlogKey(id string) string { return zeroPadding().ReplaceAllString(strings.ToLower(id), "$1$2") }
