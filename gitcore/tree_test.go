package gitcore_test

import (
	"fmt"
	"path"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"sdj/gitcore"
	"sdj/testrepo"
)

func TestEditTreeAndDiffTreesAgreeWithGit(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			r := testrepo.New(t, "--object-format="+format)
			repo := r.Open()
			entries := []gitcore.Entry{{}}
			for i, mode := range []gitcore.Mode{gitcore.ModeFile, gitcore.ModeExecutable, gitcore.ModeSymlink, gitcore.ModeFile} {
				entries = append(entries, gitcore.Entry{Mode: mode, ID: gitcore.OID(r.Shell(fmt.Sprintf("echo %d | git hash-object -w --stdin", i/2)))})
			}
			// These names sort differently as files and as directories.
			paths := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "a.b", "a-", "a0", "é x"}), 1, 3)
			edits := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) gitcore.Change {
				return gitcore.Change{Path: strings.Join(paths.Draw(t, "path"), "/"), New: rapid.SampledFrom(entries).Draw(t, "entry")}
			}), 1, 8)
			tree := gitcore.OID(r.Git("write-tree"))
			for seed := range 40 {
				changes := withoutNesting(edits.Example(seed))
				got, err := repo.EditTree(tree, changes)
				if want := editByGit(r, changes); err != nil || got != want {
					t.Fatalf("seed %d: EditTree(%v) = %s, %v; git makes %s", seed, changes, got, err, want)
				}
				diff, err := repo.DiffTrees(tree, got)
				want := strings.FieldsFunc(r.Git("diff-tree", "-r", "-z", "--name-only", string(tree), string(got)), func(c rune) bool { return c == 0 })
				if slices.Sort(want); err != nil || !slices.Equal(gitcore.Paths(diff), want) {
					t.Fatalf("seed %d: DiffTrees = %v, %v; git lists %q", seed, diff, err, want)
				}
				if again, err := repo.EditTree(tree, diff); err != nil || again != got {
					t.Fatalf("seed %d: applying the difference gives %s, %v; want %s", seed, again, err, got)
				}
				tree = got
			}
			r.Git("fsck", "--strict")
		})
	}
}

// withoutNesting drops each change at, above or below an earlier one's path.
func withoutNesting(changes []gitcore.Change) (kept []gitcore.Change) {
	for _, c := range changes {
		if !slices.ContainsFunc(kept, func(k gitcore.Change) bool {
			return strings.HasPrefix(c.Path+"/", k.Path+"/") || strings.HasPrefix(k.Path, c.Path+"/")
		}) {
			kept = append(kept, c)
		}
	}
	return kept
}

func editByGit(r *testrepo.Repo, changes []gitcore.Change) gitcore.OID {
	var script strings.Builder
	for _, c := range changes {
		if c.New.ID == "" {
			fmt.Fprintf(&script, "git update-index --force-remove '%s'\n", c.Path)
		} else {
			for dir := path.Dir(c.Path); dir != "."; dir = path.Dir(dir) { // Git 2.38's --replace can miss these
				fmt.Fprintf(&script, "git update-index --force-remove '%s'\n", dir)
			}
			fmt.Fprintf(&script, "git update-index --add --replace --cacheinfo '%s,%s,%s'\n", c.New.Mode, c.New.ID, c.Path)
		}
	}
	return gitcore.OID(r.Shell(script.String() + "git write-tree"))
}
