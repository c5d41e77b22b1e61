package importer

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sdj/events"
)

const defaultTag = "master"

// isTaskMaster has to tell the untagged form from native JSON, which also has "tasks".
func isTaskMaster(text string) bool {
	top := recordOf(leadingJSON(text))
	if !top["tasks"].IsArray() {
		return !top.hasAny("id", "_type") && len(tagsOf(top)) > 0
	}
	foreign := top.hasAny("meta", "metadata")
	for _, value := range top["tasks"].Array() {
		task := recordOf(value)
		if task.hasAny("needs", "body", "state", "paths", "estimate") && !task.hasAny("status") {
			return false
		}
		foreign = foreign || task.hasAny("id") && task.hasAny("status", "dependencies", "subtasks", "details", "teststrategy")
	}
	return foreign
}

// tagsOf has the list of tasks of each tag.
func tagsOf(top record) record {
	if top["tasks"].IsArray() {
		return record{defaultTag: top["tasks"]}
	}
	tags := record{}
	for name, value := range top {
		if tasks := recordOf(value)["tasks"]; tasks.IsArray() {
			tags[name] = tasks
		}
	}
	return tags
}

func readTaskMaster(src source, b *backlog) error {
	values, err := jsonRecords(src)
	if err != nil {
		return err
	}
	if len(values) != 1 {
		return src.at(0).Errorf("Task Master's tasks.json is one JSON object; check that this is the right file")
	}
	tasks, err := b.chooseTag(src, tagsOf(recordOf(values[0])))
	for _, value := range tasks {
		r := recordOf(value)
		if it := newItem(r.text("id"), r.text("title")); b.add(it) {
			b.fillTaskMaster(it, r, nil)
			b.addSubtasks(it, r["subtasks"].Array())
		}
	}
	return err
}

func (b *backlog) chooseTag(src source, tags record) ([]gjson.Result, error) {
	names, chosen := slices.Sorted(maps.Keys(tags)), strings.ToLower(cmp.Or(src.Tag, defaultTag))
	if src.Tag == "" && len(names) == 1 {
		chosen = names[0]
	}
	if !tags.hasAny(chosen) {
		return nil, src.at(0).Errorf("has no tag %.60q; give --tag one of those it has: %.400s", chosen, cmp.Or(strings.Join(names, ", "), "(none)"))
	}
	for _, name := range names {
		if name != chosen {
			b.note("tag "+name, "not imported; ids restart in each tag, so import it with --tag and a --project of its own")
		}
	}
	return tags[chosen].Array(), nil
}

func (b *backlog) addSubtasks(parent *item, values []gjson.Result) {
	records, siblings := make([]record, len(values)), map[string]string{}
	for i, value := range values {
		records[i] = recordOf(value)
		if id := records[i].text("id"); id != "" {
			siblings[id] = parent.ID + "." + strings.TrimPrefix(id, parent.ID+".")
		}
	}
	for _, r := range records {
		it := newItem(siblings[r.text("id")], r.text("title"))
		it.parent, it.Priority = parent.ID, parent.Priority
		if parent.State.Finished() {
			it.State = parent.State
		}
		if b.add(it) {
			b.fillTaskMaster(it, r, siblings)
			b.leaveOutOf(r, "subtasks")
		}
	}
}

// fillTaskMaster takes the full id of each local one from siblings.
func (b *backlog) fillTaskMaster(it *item, r record, siblings map[string]string) {
	it.Body = paragraphs(r.text("description"), section("Details", r.text("details")), section("Test strategy", r.text("teststrategy")))
	b.setPriority(it, r.text("priority"))
	for _, dependency := range r["dependencies"].Array() {
		id := textOf(dependency)
		it.Needs = append(it.Needs, cmp.Or(siblings[id], id))
	}
	switch status := fold(r.text("status")); {
	case status == "done" || status == "completed":
		it.State = events.Done
	case status == "cancelled":
		it.State = events.Cancelled
	case it.State.Finished():
		b.note(it.ID, "still open, but recorded as %s like its parent", it.State)
	case !slices.Contains([]string{"", "pending", "inprogress", "review"}, status):
		b.hold(it, r.text("status"))
	}
}
