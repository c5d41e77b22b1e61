package importer

import (
	"regexp"
	"slices"
	"strings"
	"sync"
)

const specID = `T\d+[a-z]?(?:\.\d+)?\b`

var (
	specHead = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^[*\x60\[]*(` + specID + `)[*\x60\]:.]*((?:\s*[*\x60]*\[(?:P|US\d+\w*)\][*\x60]*)*)`)
	})
	specNeeds = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)depends\s+on(?:(?:[\s:,;&+/*\x60–-]|\band\b)*` + specID + `)+`)
	})
	specIDs       = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\b` + specID) })
	phasePriority = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?i)\bP(\d)\b`) })
)

// isSpecKit does not let one item that starts with "T1000" claim a plain checklist.
func isSpecKit(text string) bool {
	if !mayHaveBoxes(text) {
		return false
	}
	numbered, other := 0, 0
	for _, l := range boxesIn(text) {
		if specHead().MatchString(l.text) {
			numbered++
		} else if l.indent == 0 {
			other++
		}
	}
	return numbered > other || numbered > 2 || numbered > 0 && strings.Contains(strings.ToLower(text), "# phase ")
}

// specReader groups tasks into steps, each of which waits for the one before.
type specReader struct {
	*backlog
	entries  []*entry
	current  *entry
	steps    [][]int
	joinable bool // whether a [P] task joins the last step
	phase    string
	priority string
	spelling map[string]string // each id, by its upper case
}

func readSpecKit(src source, b *backlog) error {
	r := specReader{backlog: b, spelling: map[string]string{}}
	for _, l := range b.linesOf(src) {
		if r.read(src, l); b.overfull() {
			return tooManyTasks(src.name)
		}
	}
	for _, e := range r.entries {
		e.Body = paragraphs(dedent(e.below), e.Body)
		r.linkStated(e)
	}
	for i := 1; i < len(r.steps); i++ {
		r.linkSteps(r.steps[i-1], r.steps[i])
	}
	return nil
}

func (r *specReader) read(src source, l line) {
	if l.box {
		if head := specHead().FindStringSubmatch(l.text); head != nil {
			r.addTask(l, head)
			return
		}
	}
	if r.current != nil && (l.text == "" || l.indent > r.current.indent) {
		r.current.below = append(r.current.below, l)
		return
	}
	r.current = nil
	if l.box {
		r.note(src.at(l.number).String(), "skipped %.60q: it has no task id", l.text)
	}
	if level, title := l.heading(); level > 0 {
		r.joinable = false
		if level <= 2 || strings.HasPrefix(strings.ToLower(title), "phase ") {
			r.phase, r.priority = clip(title, clippedTitleBytes), phasePriority().FindString(title)
		}
	}
}

func (r *specReader) addTask(l line, head []string) {
	id, tags := head[1], strings.ToUpper(head[2])
	if first, repeated := r.spelling[strings.ToUpper(id)]; repeated {
		id = first
	}
	r.current = &entry{item: newItem(id, strings.TrimLeft(l.text[len(head[0]):], " :")), indent: l.indent}
	if !r.add(r.current.item) {
		return
	}
	r.entries, r.spelling[strings.ToUpper(id)] = append(r.entries, r.current), id
	r.tick(r.current.item, l.mark)
	r.setPriority(r.current.item, r.priority)
	parallel := strings.Contains(tags, "[P]")
	stories := strings.FieldsFunc(strings.ReplaceAll(tags, "[P]", ""), func(c rune) bool { return strings.ContainsRune("[]*` \t", c) })
	r.current.Body = r.phase
	if len(stories) > 0 {
		r.current.Body = paragraphs("User story: "+strings.Join(stories, ", "), r.phase)
	}
	if !parallel || !r.joinable {
		r.steps = append(r.steps, nil)
	}
	last := len(r.steps) - 1
	r.steps[last], r.joinable = append(r.steps[last], len(r.items)-1), parallel
}

func (r *specReader) linkStated(e *entry) {
	for _, list := range specNeeds().FindAllString(clip(e.Title+"\n"+prose(e.below), maxBodyBytes), -1) {
		for _, id := range specIDs().FindAllString(list, -1) {
			if spelled, known := r.spelling[strings.ToUpper(id)]; known {
				id = spelled
			}
			e.Needs = append(e.Needs, id)
		}
	}
}

func (r *specReader) linkSteps(before, after []int) {
	if tooDense(len(before), len(after)) {
		gate := []int{r.addGate(r.items[after[0]].ID, before)}
		r.linkSteps(before, gate)
		before = gate
	}
	for _, i := range after {
		it := r.items[i]
		it.Needs = slices.Grow(it.Needs, len(before))
		for _, need := range before {
			it.Needs = append(it.Needs, r.items[need].ID)
		}
	}
}
