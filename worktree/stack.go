package worktree

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"sdj/gitcore"
)

// ConflictError means that a task and the target changed the same lines.
type ConflictError struct{ Files []string }

func (e *ConflictError) Error() string { return "conflict with the target in " + List(e.Files) }

// layer is one task's merge commit on top of the layers before it.
type layer struct {
	*ticket
	merge   gitcore.Commit
	changes []gitcore.Change
}

// stack merges tickets onto tip one after the other. One that conflicts with
// tip is turned away; one that conflicts only with a layer, which may yet fail,
// stays for the next round. A task that has failed here before goes alone, so
// that it cannot cost a second search.
func (q *Queue) stack(ctx context.Context, tip gitcore.Commit, tickets []*ticket) []layer {
	var layers []layer
	for _, t := range tickets {
		if has, err := q.lineage.has(q.target.manager.repo, tip.ID, t.Base); err != nil || !has {
			t.finish("", cmp.Or(err, ErrStranded))
		}
	}
	for _, t := range tickets {
		if t.finished() || len(layers) > 0 && (q.suspects[t.Task] || q.suspects[layers[0].Task]) {
			continue
		}
		next, err := q.mergeOnto(ctx, tip, t)
		var conflict *ConflictError
		switch {
		case err == nil:
			layers, tip = append(layers, next), next.merge
		case len(layers) == 0 || !errors.As(err, &conflict):
			t.finish("", err)
		}
	}
	return layers
}

func (q *Queue) mergeOnto(ctx context.Context, tip gitcore.Commit, t *ticket) (next layer, err error) {
	repo := q.target.manager.repo
	merge, err := q.target.merge(tip, t.Base, t.Head)
	if err != nil {
		return next, err
	}
	if merge.Conflicted {
		return next, &ConflictError{merge.Files}
	}
	tree := merge.Tree
	next.ticket = t
	if next.changes, err = repo.DiffTrees(tip.Tree, tree); err != nil {
		return next, err
	}
	if err := t.Admit(next.changes); err != nil {
		return next, err
	}
	next.merge, err = repo.WriteCommit(ctx, gitcore.NewCommit{Tree: tree, Parents: []gitcore.OID{tip.ID, t.Head.ID}, Message: t.Message})
	return next, err
}

// bisect verifies a stack of n layers, whole and then by halves. It returns a
// count of layers that passed together and, if that is not all of them, the
// failure of those plus the next. Any other error ends the search.
func bisect(n int, verify func(layers int) error) (green int, failure *CheckError, err error) {
	for red, try := n+1, n; red-green > 1; try = (green + red) / 2 {
		var failed *CheckError
		switch err := verify(try); {
		case err == nil:
			green = try
		case errors.As(err, &failed):
			red, failure = try, failed
		default:
			return 0, nil, err
		}
	}
	return green, failure, nil
}

// blame turns away the layers that touch the user's files, and reports whether there were any.
func blame(layers []layer, dirty *DirtyError) bool {
	return len(slices.DeleteFunc(slices.Clone(layers), func(l layer) bool {
		files := overlap(dirty.Files, gitcore.Paths(l.changes))
		if len(files) > 0 {
			l.finish("", &DirtyError{Dir: dirty.Dir, Files: files})
		}
		return len(files) == 0
	})) > 0
}
