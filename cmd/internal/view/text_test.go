package view

import "testing"

func TestTextIsSafeForATerminal(t *testing.T) {
	for text, want := range map[string]string{
		"plain 日本語\tand\nmore": "plain 日本語\tand\nmore",
		"\x1b[2Jgone\rover":    `\x1b[2Jgone\rover`,
		"line\r\n":             "line\n",
		"\u009b1m\u202eevil":   `\u009b1m\u202eevil`,
		"bad\x9b":              "bad\uFFFD",
	} {
		if got := Text(text); got != want {
			t.Errorf("Text(%q) = %q, want %q", text, got, want)
		}
	}
}
