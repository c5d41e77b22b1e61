package importer

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"sync"

	"sdj/events"
)

const (
	issuePrefix = "gh-"
	// ghDefaultLimit is how many issues gh lists unless told otherwise.
	ghDefaultLimit = 30
	issueReference = `([\w.-]+/[\w.-]+)?#(\d+)\b`
)

var (
	issueReferences = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(issueReference) })
	// The list follows the phrase, or stands in bullets below it.
	issueNeeds = sync.OnceValue(func() *regexp.Regexp {
		const inline = `(?:(?:[ \t:,;&*_]|\band\b)*(?:,\n)?` + issueReference + `)+`
		const bullets = `[:*_]*(?:\n+[-*+] ` + inline + `[^\n#]*)+`
		return regexp.MustCompile(`(?i)\b(?:depends\s+on|blocked\s+by)(?:` + bullets + `|[:*_]*\n*` + inline + `)`)
	})
)

func isGitHub(text string) bool { return firstRecord(text).hasAny("number") }

func readGitHub(src source, b *backlog) error {
	values, err := jsonRecords(src)
	if len(values) == ghDefaultLimit {
		b.note(src.name, "gh stops at %d issues by default; if there are more, add --state all --limit 1000", ghDefaultLimit)
	}
	var issues []record
	for _, value := range values {
		r := recordOf(value)
		if it := newItem(issueID(r), r.text("title")); b.add(it) {
			b.fillIssue(it, r)
			issues = append(issues, r)
		}
	}
	for i, it := range b.items {
		it.Needs = append(it.Needs, b.linkedIssues(issues, i, "blockedBy")...)
		for _, parent := range b.linkedIssues(issues, i, "parent") {
			it.parent = parent
		}
		for _, child := range b.linkedIssues(issues, i, "subIssues") {
			if n, known := b.index[child]; known {
				b.items[n].parent = it.ID
			} else {
				b.note(it.ID, "dropped its child %.80q, which is not among the imported tasks", child)
			}
		}
	}
	return err
}

func issueID(r record) string {
	if number := r.text("number"); number != "" {
		return issuePrefix + number
	}
	return ""
}

func (b *backlog) fillIssue(it *item, r record) {
	it.Body = paragraphs(r.text("body"), r.text("url"))
	it.Needs = needsInIssue(clip(r.text("body"), maxBodyBytes), r.text("url"))
	abandoned := slices.Contains([]string{"notplanned", "duplicate"}, fold(r.text("statereason")))
	var priorities []int
	for _, label := range r["labels"].Array() {
		if label.IsObject() {
			label = recordOf(label)["name"]
		}
		name := fold(textOf(label))
		abandoned = abandoned || slices.Contains([]string{"wontfix", "duplicate", "invalid"}, name)
		if priority, ok := priorityOf(strings.TrimLeft(strings.TrimPrefix(name, "priority"), ":/")); ok && strings.HasPrefix(name, "p") {
			priorities = append(priorities, priority)
		}
	}
	if len(priorities) > 0 {
		it.Priority = slices.Min(priorities)
	}
	switch state := fold(r.text("state")); {
	case state == "closed" && abandoned:
		it.State = events.Cancelled
	case state == "closed":
		it.State = events.Done
	case state != "open" && state != "":
		b.hold(it, r.text("state"))
	}
	b.leaveOutOf(r, "assignees", "labels", "comments", "milestone")
}

// needsInIssue keeps an issue of another repository as written, so that it is listed as missing.
func needsInIssue(body, url string) (ids []string) {
	if lower := strings.ToLower(body); !strings.Contains(lower, "depends") && !strings.Contains(lower, "blocked") {
		return nil
	}
	if repository, _, found := strings.Cut(url, "/issues/"); found { // GitHub shows such an address as #12
		body = strings.ReplaceAll(body, repository+"/issues/", "#")
	}
	lines, _ := markdownLines(body)
	for _, list := range issueNeeds().FindAllString(prose(lines), -1) {
		for _, match := range issueReferences().FindAllStringSubmatch(list, -1) {
			if match[1] == "" {
				ids = append(ids, issuePrefix+match[2])
			} else {
				ids = append(ids, match[0])
			}
		}
	}
	return ids
}

// linkedIssues reads a key of one of the issues, where gh writes an issue or
// {nodes, totalCount}. It names an issue of another repository by its address.
func (b *backlog) linkedIssues(issues []record, i int, key string) (ids []string) {
	links := issues[i][strings.ToLower(key)]
	total := int(links.Get("totalCount").Int())
	if nodes := links.Get("nodes"); nodes.Exists() {
		links = nodes
	}
	for _, value := range links.Array() {
		link := recordOf(value)
		id := issueID(link)
		if n, known := b.index[id]; !known || !sameIssue(link, issues[n]) {
			id = cmp.Or(link.text("url"), id, value.Raw)
		}
		ids = append(ids, id)
	}
	if total > len(ids) {
		b.note(b.items[i].ID, "gh listed only %d of the %d issues in its %s", len(ids), total, key)
	}
	return ids
}

// sameIssue tells two repositories' issues of one number apart, by the title if the export has no url.
func sameIssue(a, b record) bool {
	for _, key := range []string{"url", "title"} {
		if a.hasAny(key) && b.hasAny(key) {
			return a.text(key) == b.text(key)
		}
	}
	return true
}
