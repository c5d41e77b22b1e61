package live

import (
	"flag"
	"testing"

	"sdj/testrepo"
)

// TestMain seeds the property tests; -rapid.seed=0 draws new cases.
func TestMain(m *testing.M) {
	_ = flag.Set("rapid.seed", "1")
	testrepo.Main(m)
}
