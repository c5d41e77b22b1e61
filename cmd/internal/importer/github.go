package importer

import (
	"path"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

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
		b.note(src.name, "gh stops at %d issues by default; if there are more, add --state all --limit 10000", ghDefaultLimit)
	}
	parents := map[string]string{}
	for _, value := range values {
		r := recordOf(value)
		it := newItem("", r.text("title"))
		if number := r.text("number"); number != "" {
			it.ID = issuePrefix + number
		}
		if !b.add(it) {
			continue
		}
		b.fillIssue(it, r)
		for _, child := range linkedIssues(r, "subissues") {
			parents[child] = it.ID
		}
		for _, parent := range linkedIssues(r, "parent") {
			parents[it.ID] = parent
		}
	}
	for _, it := range b.items {
		it.parent = parents[it.ID]
	}
	return err
}

func (b *backlog) fillIssue(it *item, r record) {
	it.Body = paragraphs(r.text("body"), r.text("url"))
	it.Needs = append(needsInIssue(it.Body), linkedIssues(r, "blockedby")...)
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
func needsInIssue(body string) (ids []string) {
	if lower := strings.ToLower(body); !strings.Contains(lower, "depends") && !strings.Contains(lower, "blocked") {
		return nil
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

// linkedIssues reads one issue, a list of them or {nodes: list}.
func linkedIssues(r record, key string) (ids []string) {
	links := r[key]
	if nodes := links.Get("nodes"); nodes.Exists() {
		links = nodes
	}
	for _, link := range links.Array() {
		switch url := link.Get("url").String(); {
		case url != "" && r.hasAny("url") && path.Dir(url) != path.Dir(r.text("url")):
			ids = append(ids, url)
		case link.Type == gjson.Number:
			ids = append(ids, issuePrefix+link.Raw)
		case link.Get("number").Exists():
			ids = append(ids, issuePrefix+textOf(link.Get("number")))
		}
	}
	return ids
}
