package importer

import (
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"sdj/events"
)

// isChecklist looks for a box before it pays for splitting a large file into lines.
func isChecklist(text string) bool { return mayHaveBoxes(text) && len(boxesIn(text)) > 0 }

func mayHaveBoxes(text string) bool {
	return !leadingJSON(text).IsObject() && strings.Contains(text, "[")
}

// entry is a checkbox that deeper lines may still belong to.
type entry struct {
	*item
	indent int
	below  []line
}

func readChecklist(src source, b *backlog) error {
	var all, open []*entry
	twins, heading := map[string]int{}, ""
	for _, l := range b.linesOf(src) {
		if b.overfull() {
			return tooManyTasks(src.name)
		}
		for (l.text != "" || l.box) && len(open) > 0 && open[len(open)-1].indent >= l.indent {
			open = open[:len(open)-1]
		}
		switch level, title := l.heading(); {
		case l.box && l.text != "":
			e := &entry{item: newItem("", l.text), indent: l.indent}
			if len(open) > 0 {
				e.parent = open[len(open)-1].ID
			} else if heading != "" {
				e.Body = "Listed under: " + clip(heading, clippedTitleBytes)
			}
			e.ID = checklistID(e.item, twins)
			b.add(e.item)
			b.tick(e.item, l.mark)
			all, open = append(all, e), append(open, e)
		case len(open) > 0:
			open[len(open)-1].below = append(open[len(open)-1].below, l)
		case level > 0:
			heading = title
		case !l.code && strings.Trim(l.text, "-=*_ ") != "":
			b.note(src.at(l.number).String(), "skipped %.60q: it is not a checkbox, nor indented under one", l.text)
		}
	}
	for _, e := range all {
		e.Body = paragraphs(dedent(e.below), e.Body)
	}
	return nil
}

// checklistID depends on the item's words and parent alone, so it survives
// ticking, reordering, new neighbours and how an accent is encoded.
// twins counts the items that are alike.
func checklistID(it *item, twins map[string]int) string {
	words := strings.ToLower(strings.Join(strings.Fields(strings.Trim(norm.NFC.String(it.Title), "~")), " "))
	identity := it.parent + "\n" + words
	twins[identity]++
	return derivedID(words, fmt.Sprint(identity, "\n", twins[identity]))
}

func (b *backlog) tick(it *item, mark string) {
	switch mark {
	case "x", "X", "✓", "✔":
		it.State = events.Done
	case "":
	default:
		b.note(it.ID, "the mark [%s] became todo", mark)
	}
}
