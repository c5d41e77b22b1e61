package gitcore_test

import (
	"testing"

	"sdj/testrepo"
)

func TestMain(m *testing.M) { testrepo.Main(m) }
