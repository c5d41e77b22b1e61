package protect

import (
	"strings"
	"testing"
)

// CFG-002: only what a change adds counts, and a replaced key is added.
func TestFindAdded(t *testing.T) {
	armoured := func(label, line string) string {
		return "-----BEGIN " + label + "-----\n" + strings.Repeat(strings.Repeat(line, 8)+"\n", 3) + "-----END " + label + "-----\n"
	}
	key, other := armoured("PRIVATE"+" KEY", "MIIEvq9B"), armoured("PRIVATE"+" KEY", "Qk7zA2Lw")
	oneLine := strings.ReplaceAll(key, "\n", `\n`) + "\n"
	for _, c := range []struct {
		name, before, after string
		added               bool
	}{
		{"new", "", key, true},
		{"replaced", key, other, true},
		{"kept", key, "# A fixture.\n" + key, false},
		{"kept before a new certificate", key, key + armoured("CERTIFICATE", "Qk7zA2Lw"), false},
		{"kept on one line", oneLine, oneLine + "more\n", false},
	} {
		if _, added := NewMasker(nil).FindAdded([]byte(c.after), []byte(c.before)); added != c.added {
			t.Errorf("%s: added is %t", c.name, added)
		}
	}
}
