// Package view writes the ledger's contents for people to read in a terminal.
// It writes to buffers, and leaves write errors to whoever flushes them.
package view

import (
	"fmt"
	"io"
	"regexp"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"sdj/cmd/internal/hint"
)

// Text makes anyone's text safe for a terminal. What could move the cursor,
// recolour or reorder the screen is spelled out; newlines and tabs stay.
func Text(text string) string {
	return spellOut(strings.ReplaceAll(text, "\r\n", "\n"), func(r rune) string { return strings.Trim(strconv.QuoteRuneToASCII(r), "'") })
}

// SafeJSON escapes the unsafe characters that JSON allows in a string, such as
// the one-character CSI. Each write must be a whole value.
type SafeJSON struct{ io.Writer }

func (s SafeJSON) Write(value []byte) (int, error) {
	_, err := io.WriteString(s.Writer, spellOut(string(value), func(r rune) string { return fmt.Sprintf(`\u%04x`, r) }))
	return len(value), err
}

func spellOut(text string, spell func(rune) string) string {
	if utf8.ValidString(text) && !strings.ContainsFunc(text, isUnsafe) {
		return text
	}
	var safe strings.Builder
	for _, r := range text {
		if isUnsafe(r) {
			safe.WriteString(spell(r))
		} else {
			safe.WriteRune(r)
		}
	}
	return safe.String()
}

func isUnsafe(r rune) bool {
	return r != '\n' && r != '\t' && unicode.IsControl(r) || r > unicode.MaxLatin1 && unicode.Is(unicode.Bidi_Control, r)
}

// Line is Text on a single line, so that it cannot pass for a line of ours.
func Line(text string) string { return Text(strings.Join(strings.Fields(text), " ")) }

// Clip is Line, cut off after limit characters.
func Clip(text string, limit int) string {
	if text = Line(text); utf8.RuneCountInString(text) > limit {
		return string([]rune(text)[:limit-1]) + "…"
	}
	return text
}

var colours = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;:]*m`) })

// Uncoloured drops the colour codes that some programs print even into a file.
func Uncoloured(text string) string {
	if !strings.Contains(text, "\x1b") {
		return text
	}
	return colours().ReplaceAllString(text, "")
}

// Indent quotes text, such as a program's output: Text without colour codes, and with a prefix before each line.
func Indent(text, prefix string) string {
	return prefix + strings.ReplaceAll(strings.TrimRight(Text(Uncoloured(text)), "\n"), "\n", "\n"+prefix)
}

// Count is a number and its noun: "1 task", "2 tasks".
func Count(n int, noun string) string {
	if n == 1 {
		return "1 " + noun
	}
	return fmt.Sprintf("%d %ss", n, noun)
}

func stamp(t time.Time) string { return t.Local().Format(time.RFC3339) }

// advise writes a line of our own that quotes commands.
func advise(w io.Writer, project, format string, args ...any) {
	fmt.Fprintln(w, hint.Message(project, fmt.Sprintf(format, args...)))
}
