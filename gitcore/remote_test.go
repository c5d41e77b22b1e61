package gitcore

import "testing"

// GIT-003: only a lost race or a broken transfer is worth another push.
func TestWhichRejectionsAreStale(t *testing.T) {
	for reasons, stale := range map[[2]string]bool{
		{"[rejected] (fetch first)", "[rejected] (atomic push failed)"}:                                         true,
		{"[remote rejected] (atomic transaction failed)", "[remote rejected] (atomic transaction failed)"}:      true,
		{"[remote rejected] (unpacker error)", "[remote rejected] (unpacker error)"}:                            true,
		{"[remote rejected] (atomic transaction failed)", "[remote rejected] (protected branch hook declined)"}: false,
	} {
		porcelain := "!\ta:refs/one\t" + reasons[0] + "\n!\tb:refs/two\t" + reasons[1] + "\n"
		if got := (Remote{}).rejection(porcelain, "").Stale; got != stale {
			t.Errorf("%q: stale is %t", reasons, got)
		}
	}
}
