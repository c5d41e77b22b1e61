package worktree

import (
	"errors"
	"slices"

	"sdj/gitcore"
)

// withoutSetup returns the edits that take what setup made out of changes.
func (t *Task) withoutSetup(changes []gitcore.Change) ([]gitcore.Change, error) {
	now := outcomesOf(changes)
	var edits, mixed []gitcore.Change
	for _, made := range t.state.Preparation.Made {
		switch entry, changed := now[made.Path]; {
		case changed && entry == made.New:
			edits = append(edits, gitcore.Change{Path: made.Path, New: made.Old})
		case entry.ID != "" && made.Old.ID != "" && made.New.ID != "":
			mixed = append(mixed, made)
		}
	}
	if mixed == nil {
		return edits, nil
	}
	apart, err := t.unmix(mixed, now)
	return append(edits, apart...), err
}

// unmix takes setup's lines out of tracked files that the agent has edited too.
// Where both changed the same lines, the agent's file stands.
func (t *Task) unmix(made []gitcore.Change, now map[string]gitcore.Entry) ([]gitcore.Change, error) {
	repo := t.manager.repo
	batch := repo.NewBatch()
	var err error
	tree := func(version func(gitcore.Change) gitcore.Entry) gitcore.OID {
		var files []gitcore.Change
		for _, file := range made {
			files = append(files, gitcore.Change{Path: file.Path, New: version(file)})
		}
		id, treeErr := batch.EditTree("", files)
		err = errors.Join(err, treeErr)
		return id
	}
	setUp := batch.Draft(tree(func(c gitcore.Change) gitcore.Entry { return c.New }))
	original := tree(func(c gitcore.Change) gitcore.Entry { return c.Old })
	edited := tree(func(c gitcore.Change) gitcore.Entry { return now[c.Path] })
	if err := errors.Join(err, batch.Flush()); err != nil {
		return nil, err
	}
	for _, file := range made {
		for _, id := range []gitcore.OID{file.Old.ID, file.New.ID} {
			if known, err := repo.Resolve(string(id)); err != nil || known == "" { // a gc has pruned it
				return nil, err
			}
		}
	}
	merge, err := t.manager.mergeTrees(setUp, edited, original)
	if err != nil {
		return nil, err
	}
	edits, err := repo.DiffTrees(edited, merge.Tree)
	return slices.DeleteFunc(edits, func(c gitcore.Change) bool { return slices.Contains(merge.Files, c.Path) || now[c.Path].ID == "" }), err
}
