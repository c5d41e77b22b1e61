package confine

import (
	"slices"
	"strings"
	"testing"
)

// SEC-001: no path becomes part of the profile, and exclusions come last, where they win.
func TestSeatbeltTakesPathsAsParameters(t *testing.T) {
	const odd = `/a") (allow default`
	args := (&Sandbox{Writable: []string{odd}, Except: []string{"/b"}}).seatbeltArgs()
	options, profile := args[:len(args)-1], args[len(args)-1]
	if !slices.Equal(options, []string{"-D", "P0=" + odd, "-D", "P1=/b", "-p"}) ||
		strings.Contains(profile, odd) || !strings.HasSuffix(profile, `(deny file-write* (subpath (param "P1")))`+"\n") {
		t.Errorf("got %q", args)
	}
}
