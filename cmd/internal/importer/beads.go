package importer

import (
	"cmp"

	"sdj/events"
)

func isBeads(text string) bool {
	first := firstRecord(text)
	return first.hasAny("_schema", "_type", "issue_type") || leadingJSON(text).IsObject() && first.hasAny("id") && !first.hasAny("tasks", "needs", "body")
}

func readBeads(src source, b *backlog) error {
	values, err := jsonRecords(src)
	for _, value := range values {
		r := recordOf(value)
		if r.hasAny("_schema") && !r.hasAny("id") {
			continue
		}
		if reason := beadSkipped(r); reason != "" {
			b.note(cmp.Or(r.text("id"), r.text("key"), src.name), "skipped: it is %.40s", reason)
		} else if it := newItem(r.text("id"), r.text("title")); b.add(it) {
			b.fillBead(it, r)
		}
	}
	return err
}

func beadSkipped(r record) (reason string) {
	switch kind, status := fold(r.text("_type")), fold(r.text("status")); {
	case kind != "" && kind != "issue":
		return "a record of type " + kind
	case r["ephemeral"].Bool():
		return "ephemeral"
	case r["is_template"].Bool():
		return "a template"
	case status == "pinned":
		return status
	case status == "tombstone":
		return "deleted"
	}
	return ""
}

func (b *backlog) fillBead(it *item, r record) {
	it.Body = paragraphs(r.text("description"), section("Design", r.text("design")),
		section("Acceptance criteria", r.text("acceptance_criteria")), section("Notes", r.text("notes")))
	b.setPriority(it, cmp.Or(r.text("priority"), "0")) // beads leaves out a zero
	switch fold(r.text("status")) {
	case "closed":
		it.State = events.Done
	case "", "open", "inprogress", "hooked":
	default:
		b.hold(it, r.text("status"))
	}
	for _, dependency := range r["dependencies"].Array() {
		b.linkBead(it, recordOf(dependency))
	}
	b.leaveOutOf(r, "assignee", "labels", "comments")
}

func (b *backlog) linkBead(it *item, link record) {
	target, kind := cmp.Or(link.text("depends_on_id"), link.text("id")), cmp.Or(link.text("type"), link.text("dependency_type"), "blocks")
	switch fold(kind) {
	case "waitsfor", "conditionalblocks":
		b.note(it.ID, "its %s link to %.80s became a plain need", kind, target)
		fallthrough
	case "blocks":
		it.Needs = append(it.Needs, target)
	case "parentchild":
		if it.parent = cmp.Or(it.parent, target); it.parent != target {
			b.note(it.ID, "dropped its second parent, %.80s", target)
		}
	default:
		b.note(it.ID, "dropped its %.40s link to %.80s, which orders nothing", kind, target)
	}
}
