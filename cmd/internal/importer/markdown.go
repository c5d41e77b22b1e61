package importer

import (
	"regexp"
	"strings"
	"sync"
)

var (
	boxPrefix = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^(?:[-*+•]|\d+[.)])[ \t\x{a0}]*\[( ?[^\]\d]? ?)\](?:[^(\[]|$)`)
	})
	nativeKey = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?i)^(?:- +)?["']?body["']? *:|^- +\{? *(?:title|id) *:`)
	})
)

// line is a line of Markdown outside HTML comments.
type line struct {
	number, indent int
	raw, text      string // text has no indentation and, if it had a checkbox, none of that
	code, box      bool
	mark           string // what is in the checkbox
}

// markdownLines also returns the line of a fence or comment that is never closed, or 0.
func markdownLines(text string) (lines []line, unclosed int) {
	lines = make([]line, 0, strings.Count(text, "\n")+1)
	number, fence, comment := 0, "", false
	for raw := range strings.SplitSeq(text, "\n") {
		number++
		l := line{number: number, raw: raw, text: strings.TrimSpace(raw), indent: indentOf(raw), code: fence != ""}
		switch {
		case comment:
			comment = !strings.Contains(raw, "-->")
			continue
		case l.code:
			if strings.HasPrefix(l.text, fence) && strings.Trim(l.text, fence[:1]) == "" {
				fence = ""
			}
		case fenceOf(l.text) != "":
			fence, l.code, unclosed = fenceOf(l.text), true, number
		default:
			if comment = l.cutComment(); comment {
				unclosed = number
			}
			l.cutBox()
		}
		lines = append(lines, l)
	}
	if fence == "" && !comment {
		unclosed = 0
	}
	return lines, unclosed
}

func indentOf(raw string) int {
	space := raw[:len(raw)-len(strings.TrimLeft(raw, " \t\u00a0"))]
	return len([]rune(space)) + 3*strings.Count(space, "\t")
}

func fenceOf(text string) string {
	if !strings.HasPrefix(text, "```") && !strings.HasPrefix(text, "~~~") {
		return ""
	}
	info := strings.TrimLeft(text, text[:1])
	if text[0] == '`' && strings.Contains(info, "`") {
		return ""
	}
	return text[:len(text)-len(info)]
}

// cutComment reports whether the comment goes on below.
func (l *line) cutComment() (open bool) {
	before, rest, found := strings.Cut(l.text, "<!--")
	if !found || strings.Count(before, "`")%2 == 1 {
		return false
	}
	_, after, closed := strings.Cut(rest, "-->")
	l.text = strings.TrimSpace(before + after)
	return !closed
}

func (l *line) cutBox() {
	if at := boxPrefix().FindStringSubmatchIndex(l.text); at != nil {
		l.box, l.mark, l.text = true, strings.TrimSpace(l.text[at[2]:at[3]]), strings.TrimSpace(l.text[at[3]+1:])
	}
}

// heading has level 0 if the line is none.
func (l line) heading() (level int, title string) {
	title = strings.TrimLeft(l.text, "#")
	if l.code || l.box || l.indent > 3 || !strings.HasPrefix(title, " ") {
		return 0, ""
	}
	return len(l.text) - len(title), strings.TrimSpace(title)
}

// prose is the text outside code fences.
func prose(lines []line) string {
	var text strings.Builder
	for _, l := range lines {
		if l.box {
			text.WriteString("- ")
		}
		if !l.code {
			text.WriteString(l.text + "\n")
		}
	}
	return text.String()
}

// dedent is the lines as written, less the first one's indentation.
func dedent(lines []line) string {
	var text strings.Builder
	margin := -1
	for _, l := range lines {
		if margin < 0 && l.text != "" {
			margin = l.indent
		}
		text.WriteString(strings.Repeat(" ", max(l.indent-margin, 0)) + strings.TrimSpace(l.raw) + "\n")
	}
	return text.String()
}

// boxesIn lists the checkboxes of a Markdown text. Those in a body of native
// YAML do not make it Markdown.
func boxesIn(text string) (boxes []line) {
	lines, _ := markdownLines(text)
	native := false
	for _, l := range lines {
		if l.box && native && l.indent > 0 && len(boxes) == 0 {
			return nil
		}
		if l.box {
			boxes = append(boxes, l)
		} else if len(boxes) == 0 && !native {
			native = nativeKey().MatchString(l.text)
		}
	}
	return boxes
}

func (b *backlog) linesOf(src source) []line {
	lines, unclosed := markdownLines(src.text)
	if unclosed > 0 {
		b.note(src.at(unclosed).String(), "this code fence or comment is never closed, so no task below it was read")
	}
	return lines
}
