package view

import (
	"bytes"
	"encoding/json"
	"errors"
	"testing"
)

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

func TestJSONIsSafeForATerminalAndMeansTheSame(t *testing.T) {
	const text = "a\u009b2J\u202e\x7f\x1b日本"
	var out bytes.Buffer
	var read string
	if err := errors.Join(json.NewEncoder(SafeJSON{&out}).Encode(text), json.Unmarshal(out.Bytes(), &read)); err != nil {
		t.Fatal(err)
	}
	if read != text || Text(out.String()) != out.String() {
		t.Errorf("wrote %q", &out)
	}
}
