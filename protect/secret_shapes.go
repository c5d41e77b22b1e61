package protect

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
)

const (
	maxSecret = 32 << 10 // a 16,384-bit private key takes 13 KB
	maxToken  = 2 << 10
)

// shapeNeedles lists only credentials that announce themselves with a prefix:
// a false alarm blocks a task, so nothing is guessed from entropy.
func shapeNeedles() []needle {
	needles := []needle{
		{"private key", keyBegin, false, measureKey},
		{"AWS access key", "AKIA", true, measureAWSKey},
		{"AWS access key", "ASIA", true, measureAWSKey},
	}
	for _, shape := range []struct {
		kind, prefixes string
		alphabet       func(byte) bool
		minTail        int
	}{
		{"GitHub token", "ghp_ gho_ ghu_ ghs_ ghr_", isAlnum, 30},
		{"GitHub token", "ghs_", isDottedChar, 200}, // an app's id and a JWT
		{"GitHub token", "github_pat_", isTokenChar, 50},
		{"GitLab token", "glpat- glrt- gldt-", isDottedChar, 20},
		{"Anthropic key", "sk-ant-", isTokenChar, 20},
		{"OpenAI key", "sk-proj- sk-svcacct- sk-admin-", isTokenChar, 32},
		{"OpenRouter key", "sk-or-v1-", isAlnum, 32},
		{"API key", "sk-", isAlnum, 32},
		{"xAI key", "xai-", isAlnum, 64},
		{"Groq key", "gsk_", isAlnum, 48},
		{"Google API key", "AIza", isTokenChar, 35},
		{"Google OAuth secret", "GOCSPX- ya29.", isDottedChar, 28},
		{"Slack token", "xoxb- xoxp- xoxa- xoxs- xapp-", isTokenChar, 20},
		{"Stripe key", "sk_live_ rk_live_", isAlnum, 20},
		{"npm token", "npm_", isAlnum, 36},
		{"Docker token", "dckr_pat_", isTokenChar, 27},
		{"PyPI token", "pypi-AgE", isTokenChar, 50},
		{"Hugging Face token", "hf_", isAlnum, 34},
		{"age key", "AGE-SECRET-KEY-1", isUpperOrDigit, 58},
	} {
		for prefix := range strings.FieldsSeq(shape.prefixes) {
			needles = append(needles, needle{shape.kind, prefix, true, measureToken(len(prefix), shape.alphabet, shape.minTail)})
		}
	}
	return needles
}

func measureToken(prefixLen int, alphabet func(byte) bool, minTail int) measure {
	return func(text []byte) (int, bool) {
		tail := text[prefixLen:min(len(text), maxToken)]
		tail = bytes.TrimRight(tail[:runLength(tail, alphabet)], ".")
		if len(tail) < minTail || isPhrase(tail) || isPlaceholder(string(tail)) {
			return 0, false
		}
		return prefixLen + len(tail), false
	}
}

// measureAWSKey wants the exact length, since names and base64 also start so.
func measureAWSKey(text []byte) (int, bool) {
	const length = 20
	text = text[:min(len(text), length+1)]
	if runLength(text, isUpperOrDigit) != length || runLength(text, isAlnum) != length || isPlaceholder(string(text)) {
		return 0, false
	}
	return length, false
}

// isPhrase recognises the stand-ins that tests use, such as not-a-real-key.
func isPhrase(tail []byte) bool {
	const fewestWords, longestWord = 3, 12
	words := 0
	for part := range bytes.FieldsFuncSeq(tail, func(c rune) bool { return !isAlnum(byte(c)) }) {
		if len(part) > longestWord || bytes.ContainsFunc(part, unicode.IsUpper) {
			return false
		}
		if !bytes.ContainsFunc(part, unicode.IsDigit) {
			words++
		}
	}
	return words >= fewestWords
}

// isPlaceholder recognises the stand-ins that documentation uses.
func isPlaceholder(value string) bool {
	lower := strings.ToLower(value)
	return slices.ContainsFunc([]string{"example", "xxxxxxxx", "your-", "your_", "placeholder", "redacted"},
		func(word string) bool { return strings.Contains(lower, word) })
}

const (
	keyBegin   = "-----BEGIN "
	keyEnd     = "-----END "
	keyLineMin = 40
	// keyGap is the most that lies between two lines of a key: PEM headers, a
	// JSON escape, indentation, a line number or the short last line.
	keyGap = 160
)

// measureKey follows the key's lines instead of looking for its end marker, so
// that a truncated key is hidden and code that only names the markers is not.
func measureKey(text []byte) (int, bool) {
	text = text[:min(len(text), maxSecret)]
	label, _, found := bytes.Cut(text[len(keyBegin):min(len(text), 64)], []byte("-----"))
	if !found || !bytes.Contains(label, []byte("PRIVATE KEY")) {
		return 0, false
	}
	header := len(keyBegin) + len(label)
	for end := header; ; {
		next, closed := nextKeyLine(text[end:])
		if next > 0 && !closed {
			end += next
			continue
		}
		open := closed && end+next == len(text) || !closed && len(text)-end < 2*keyGap
		if end == header {
			return 0, open
		}
		return end + next, open
	}
}

// nextKeyLine returns the offset after the next line of key material or the end marker, or 0.
func nextKeyLine(text []byte) (end int, closed bool) {
	for at := 0; at < min(len(text), keyGap); at++ {
		if rest, ok := bytes.CutPrefix(text[at:], []byte(keyEnd)); ok {
			label := runLength(rest, func(c byte) bool { return c == ' ' || isUpperOrDigit(c) })
			return at + len(keyEnd) + label + runLength(rest[label:], func(c byte) bool { return c == '-' }), true
		}
		run := text[at : at+runLength(text[at:], isBase64)]
		if len(run) >= keyLineMin && bytes.ContainsAny(run, "GHIJKLMNOPQRSTUVWYZA") {
			return at + len(run), false
		}
		at += max(len(run)-1, 0)
	}
	return 0, false
}

func runLength(text []byte, in func(byte) bool) int {
	for i, c := range text {
		if !in(c) {
			return i
		}
	}
	return len(text)
}

func isDigit(c byte) bool        { return '0' <= c && c <= '9' }
func isUpperOrDigit(c byte) bool { return 'A' <= c && c <= 'Z' || isDigit(c) }
func isAlnum(c byte) bool        { return 'a' <= c && c <= 'z' || isUpperOrDigit(c) }
func isTokenChar(c byte) bool    { return isAlnum(c) || c == '-' || c == '_' }
func isDottedChar(c byte) bool   { return isTokenChar(c) || c == '.' }
func isBase64(c byte) bool       { return isAlnum(c) || c == '+' || c == '/' || c == '=' }
