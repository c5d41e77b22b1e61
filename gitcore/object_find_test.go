package gitcore_test

import (
	"slices"
	"testing"

	"sdj/gitcore"
	"sdj/testrepo"
)

func TestFindFilesAgreesWithGit(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		r := testrepo.New(t, "--object-format="+format)
		// a and twin are one tree, and a.b sorts between a as a file and a as a directory.
		r.Shell("mkdir -p a/b twin/b && echo 1 >a/b/c && echo 1 >twin/b/c && echo 2 >a.b && echo 3 >a0 && git add .")
		root := r.Git("write-tree")
		paths := []string{"twin/b/c", "a0", "a/b/c", "a.b", "a0"}
		var want []gitcore.OID
		for _, path := range paths {
			want = append(want, gitcore.OID(r.Git("rev-parse", root+":"+path)))
		}
		for _, noFile := range []string{"a", "a/", "a/b/d", "a0/c", "z/z", ""} {
			paths, want = append(paths, noFile), append(want, "")
		}
		if got, err := r.Open().FindFiles(gitcore.OID(root), paths); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: FindFiles(%q) = %q, %v; want %q", format, paths, got, err, want)
		}
	}
}
