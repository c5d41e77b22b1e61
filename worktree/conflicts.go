package worktree

import (
	"bytes"
	"maps"
	"slices"

	"sdj/gitcore"
)

// Conflicts lists the files that conflicted when the target was merged in, until the next commit.
func (t *Task) Conflicts() []string { return t.state.Conflicts }

// Unresolved lists the changed files that have gained conflict markers from a merge.
func (t *Task) Unresolved(work Work) ([]string, error) {
	if len(t.state.Conflicts) == 0 && t.Head.ID == t.Base.ID {
		return nil, nil
	}
	var marked []string
	err := ReadChanges(t.manager.repo, work.Changes, func(file gitcore.Change, before, after []byte) {
		if countMarkers(after) > countMarkers(before) && (t.merged() || slices.Contains(t.state.Conflicts, file.Path)) {
			marked = append(marked, file.Path)
		}
	})
	return marked, err
}

// merged reports whether the branch is in, or ends in, a merge.
func (t *Task) merged() bool {
	return t.checkout.MergeHead() != "" || t.Head.ID != t.Base.ID && len(t.Head.Parents) > 1
}

func countMarkers(content []byte) (n int) {
	for line := range bytes.Lines(content) {
		if bytes.HasPrefix(line, []byte("<<<<<<<")) || bytes.HasPrefix(line, []byte(">>>>>>>")) {
			n++
		}
	}
	return n
}

// noteUnmarked finds the conflicts for which Git has simply kept one side: a
// binary file, a link, or a file that the other side deleted.
func (t *Task) noteUnmarked(merge gitcore.Merge) error {
	repo := t.manager.repo
	ids, err := repo.FindFiles(merge.Tree, merge.Files)
	if err != nil {
		return err
	}
	return repo.ReadMany(names(ids), func(i int, file gitcore.Object) error {
		if countMarkers(file.Data) == 0 {
			if t.state.Undecided == nil {
				t.state.Undecided = map[string]gitcore.OID{}
			}
			t.state.Undecided[merge.Files[i]] = ids[i]
		}
		return nil
	})
}

func names(ids []gitcore.OID) (names []string) {
	for _, id := range ids {
		names = append(names, string(id))
	}
	return names
}

// Unmarked lists the conflicts that no markers show and that nobody has decided.
func (t *Task) Unmarked() []string { return slices.Sorted(maps.Keys(t.state.Undecided)) }

// Undecided is those of Unmarked that are still as the merge left them.
func (t *Task) Undecided(work Work) ([]string, error) {
	paths := t.Unmarked()
	if paths == nil {
		return nil, nil
	}
	ids, err := t.manager.repo.FindFiles(work.Tree, paths)
	var untouched []string
	for i, id := range ids {
		if id == t.state.Undecided[paths[i]] {
			untouched = append(untouched, paths[i])
		}
	}
	return untouched, err
}

// Decided notes that a person has been told of Unmarked, so that the files stand as they are.
func (t *Task) Decided() error {
	if t.state.Undecided == nil {
		return nil
	}
	t.state.Undecided = nil
	return t.save()
}
