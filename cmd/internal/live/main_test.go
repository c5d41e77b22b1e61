package live

import (
	"flag"
	"testing"
)

// TestMain seeds the property tests; -rapid.seed=0 draws new cases.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	m.Run()
}
