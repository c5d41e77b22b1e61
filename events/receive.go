package events

import (
	"fmt"

	"sdj/gitcore"
)

// acceptedRef holds the newest tip that the remote is known to have had, checked.
func (x *exchange) acceptedRef() string { return acceptedPrefix(x.project) + x.Remote.Name }

// stagingRef holds what was last fetched, unchecked.
func (x *exchange) stagingRef() string {
	return "refs/sdj/" + x.project + "/incoming/" + x.Remote.Name + "/tip"
}

func (x *exchange) accept(old, tip gitcore.OID) gitcore.RefUpdate {
	return gitcore.RefUpdate{Name: x.acceptedRef(), Old: old, New: tip}
}

// receive fetches the remote's ledger and makes the local one continue it.
func (x *exchange) receive() (theirs gitcore.Commit, err error) {
	// Unlike a plain name, a pattern may match nothing.
	refspecs := append([]string{"+" + x.store.ref + "*:" + x.stagingRef() + "*"}, x.Refspecs...)
	if x.failure = x.Remote.Fetch(x.Context, refspecs...); x.failure != nil {
		return theirs, x.failure
	}
	if theirs, err = x.store.repo.ReadCommit(x.stagingRef()); err != nil {
		return theirs, fmt.Errorf("read the ledger of %s: %w", x.Remote.Name, err)
	}
	accepted, err := x.store.repo.Resolve(x.acceptedRef())
	if err != nil {
		return theirs, err
	}
	if err := x.checkLineage(accepted, theirs); err != nil || theirs.ID == "" {
		return theirs, err
	}
	if theirs.ID != x.seen {
		x.seen, x.fruitless = theirs.ID, 0
	}
	return theirs, x.take(theirs, accepted)
}

func (x *exchange) checkLineage(accepted gitcore.OID, theirs gitcore.Commit) error {
	if ok, err := x.store.continues(accepted, theirs); err != nil || ok {
		return err
	}
	what := "was rewritten: it no longer continues"
	if theirs.ID == "" {
		what = "has vanished: it was last at"
	}
	return gitcore.Refuse("STA-001", "the ledger %s on %s %s %s, and nothing here was changed; find out why. "+
		"To go on from what %[2]s has now, with this clone's tasks and events put back on top, run `git update-ref -d %[5]s` and sync again",
		x.store.ref, x.Remote.Name, what, accepted.Short(), x.acceptedRef())
}

func (x *exchange) take(theirs gitcore.Commit, accepted gitcore.OID) error {
	ours, err := x.store.head()
	if err != nil {
		return err
	}
	accept := x.accept(accepted, theirs.ID)
	// Each question is cheap when the answer is yes, so the likely one comes first.
	behind, ahead := ours.ID == accepted && ours.ID != theirs.ID, false
	if !behind {
		if ahead, err = x.store.continues(theirs.ID, ours); err == nil && !ahead {
			behind, err = x.store.continues(ours.ID, theirs)
		}
	}
	switch {
	case err != nil, ahead && accepted == theirs.ID:
		return err
	case ahead:
		return x.store.repo.UpdateRefs(accept)
	case behind:
		return x.fastForward(ours, theirs, accept)
	default:
		return x.rebase(ours, theirs, accept)
	}
}

func (x *exchange) fastForward(ours, theirs gitcore.Commit, accept gitcore.RefUpdate) (err error) {
	var state *State
	var added files
	incremental := x.refresh() == nil // a damaged ledger may be getting its repair
	if state, x.state = x.state, nil; incremental {
		added, incremental = state.advance(theirs)
	}
	if !incremental {
		if state, err = x.audited(theirs); err != nil {
			return err
		}
	}
	if err := x.store.move(ours.ID, theirs.ID, accept); err != nil {
		return err
	}
	x.adopt(state, added)
	return nil
}

// adopt makes state the ledger's. Without the files that it added to the cached one, the cache starts anew.
func (x *exchange) adopt(state *State, added files) {
	if added == nil {
		x.cache.forget()
	}
	x.state, state.unsaved, x.report.Received = state, nil, true
	x.grew(state, added)
}

// audited checks the remote's ledger as fsck would, and folds it.
func (x *exchange) audited(theirs gitcore.Commit) (*State, error) {
	folded, audit, err := x.store.audit(theirs)
	if err != nil {
		return nil, err
	}
	if problems := audit.sortedProblems(); len(problems) > 0 {
		return nil, gitcore.Refuse("STA-001", "the ledger on %s is damaged, and was not taken: %.300q (problem 1 of %d). "+
			"To repair it, run in a fresh clone `git fetch %[1]s %[4]s:%[4]s`, `git sdj fsck --project %[5]s --repair --reason TEXT` and `git sdj sync --project %[5]s`",
			x.Remote.Name, problems[0].String(), len(problems), x.store.ref, x.project)
	}
	return &State{table: folded, store: x.store, head: theirs}, nil
}

// rebase puts what only the local ledger has on top of the remote's, in one commit.
func (x *exchange) rebase(ours, theirs gitcore.Commit, accept gitcore.RefUpdate) error {
	state, err := x.audited(theirs)
	if err != nil {
		return err
	}
	if err := x.refresh(); err != nil {
		return err
	}
	kept := gitcore.RefUpdate{Name: "refs/sdj/" + x.project + "/replaced/" + string(ours.ID), New: ours.ID}
	if kept.Old, err = x.store.repo.Resolve(kept.Name); err != nil {
		return err
	}
	tx, report := x.begin(state, "sync"), x.report
	report.Kept = kept.Name
	if err := replayOnto(tx, x.state, &report); err != nil {
		return fmt.Errorf("replay local changes on the ledger of %s: %w", x.Remote.Name, err)
	}
	if state.head, err = tx.build(); err != nil {
		return err
	}
	if err := x.store.move(ours.ID, state.head.ID, accept, kept); err != nil {
		return err
	}
	x.report = report
	x.adopt(state, nil)
	return nil
}
