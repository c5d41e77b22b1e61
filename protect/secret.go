package protect

import (
	"bytes"
	"iter"
	"sync"
)

// Secret says what kind of secret was found and where, but never its value.
type Secret struct {
	Kind string // "GitHub token", "value of $API_KEY"
	Line int    // from 1
}

// FindSecretIn reports the first known token shape or private key in content (CFG-002).
func FindSecretIn(content []byte) (Secret, bool) { return shapesOnly().Find(content) }

var shapesOnly = sync.OnceValue(func() *Masker { return NewMasker(nil) })

// Masker finds and hides the known shapes and the secrets of one environment.
// It is safe for concurrent use.
type Masker struct {
	// pairs has a bit for the first two bytes of each needle, so that ordinary
	// text costs one look-up a byte however many needles there are.
	pairs   [1 << 16 / 8]uint8
	needles [256][]needle
}

// A needle is a literal with which a secret starts.
type needle struct {
	kind      string
	prefix    string
	wordStart bool
	measure   measure
}

// A measure gives the length of the secret with which text starts, or 0, and
// whether more text could change the answer.
type measure func(text []byte) (length int, open bool)

type match struct {
	kind       string
	start, end int
	open       bool
}

// NewMasker takes NAME=value pairs, as os.Environ returns them.
func NewMasker(environ []string) *Masker {
	m := &Masker{}
	for _, n := range append(shapeNeedles(), envNeedles(environ)...) {
		pair := uint16(n.prefix[0])<<8 | uint16(n.prefix[1])
		m.pairs[pair/8] |= 1 << (pair % 8)
		m.needles[n.prefix[0]] = append(m.needles[n.prefix[0]], n)
	}
	return m
}

// Find reports the first known shape or secret environment value in content.
func (m *Masker) Find(content []byte) (Secret, bool) {
	for found := range m.matches(content) {
		if found.end > found.start {
			return Secret{Kind: found.kind, Line: 1 + bytes.Count(content[:found.start], []byte("\n"))}, true
		}
	}
	return Secret{}, false
}

// Mask replaces every secret in text with "[masked]".
func (m *Masker) Mask(text string) string {
	masked, _ := m.appendMasked(nil, []byte(text), len(text), false)
	return string(masked)
}

const maskText = "[masked]"

// appendMasked masks text up to about limit and says how much it used: more
// when a secret crosses the limit, less when one may go on in what is to come.
func (m *Masker) appendMasked(out, text []byte, limit int, more bool) (masked []byte, used int) {
	for found := range m.matches(text) {
		if found.start >= limit {
			break
		}
		if more && found.open && len(text)-found.start < maxSecret {
			limit = found.start
			break
		}
		if found.end > found.start {
			out = append(append(out, text[used:found.start]...), maskText...)
			used = found.end
		}
	}
	limit = max(limit, used)
	return append(out, text[used:limit]...), limit
}

// matches yields secrets in order, and empty open matches where one may be starting.
func (m *Masker) matches(text []byte) iter.Seq[match] {
	return func(yield func(match) bool) {
		for at := m.candidate(text, 0); at < len(text); {
			found := m.longestAt(text, at)
			if (found.end > at || found.open) && !yield(found) {
				return
			}
			at = m.candidate(text, max(found.end, at+1))
		}
	}
}

func (m *Masker) candidate(text []byte, from int) int {
	for i := from; i+1 < len(text); i++ {
		if pair := uint16(text[i])<<8 | uint16(text[i+1]); m.pairs[pair/8]&(1<<(pair%8)) != 0 {
			return i
		}
	}
	return len(text)
}

func (m *Masker) longestAt(text []byte, at int) match {
	best, rest := match{start: at, end: at}, text[at:]
	for _, n := range m.needles[rest[0]] {
		if len(rest) < len(n.prefix) || string(rest[:len(n.prefix)]) != n.prefix || n.wordStart && !endsWord(text[:at]) {
			continue
		}
		length, open := n.measure(rest)
		best.open = best.open || open
		if at+length > best.end {
			best.kind, best.end = n.kind, at+length
		}
	}
	return best
}

// endsWord also knows the escapes that end in a letter or digit: \n in JSON,
// %3D in a URL and a terminal's colour codes.
func endsWord(before []byte) bool {
	back := func(n int) byte {
		if n > len(before) {
			return 0
		}
		return before[len(before)-n]
	}
	colour := back(1) == 'm' && (back(2) == '[' || isDigit(back(2)))
	return !isAlnum(back(1)) || back(2) == '\\' || back(3) == '%' || back(6) == '\\' && back(5) == 'u' || colour
}
