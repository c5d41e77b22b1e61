package gitcore

import (
	"errors"
	"fmt"
	"strings"
)

// ErrRefMoved means that a ref no longer had the value that an update expected.
var ErrRefMoved = errors.New("the ref moved meanwhile")

// RefUpdate moves Name from Old to New. An empty Old means that the ref must
// not exist yet, and an empty New deletes it. A symbolic ref is replaced, not followed.
type RefUpdate struct {
	Name     string
	Old, New OID
	// Written is the watch from before New's objects were stored, if they are new.
	// They are secured under the ref's lock, which leaves a gc no time to take them.
	Written *GCWatch
}

// BranchRef is the full name of a branch.
func BranchRef(branch string) string { return "refs/heads/" + branch }

// UpdateRefs makes all of the updates or none, by compare-and-swap.
func (r *Repo) UpdateRefs(updates ...RefUpdate) error {
	err := retryLocked(func() error {
		r.updater.mu.Lock()
		defer r.updater.mu.Unlock()
		if err := r.prepare(&r.updater, updates); err != nil {
			return err
		}
		return r.updater.exchange("commit\n", "commit: ok\n")
	})
	return r.explainUpdate(err, updates)
}

// prepare has an update-ref process lock the refs, so that only its commit is left.
func (r *Repo) prepare(updater *coprocess, updates []RefUpdate) error {
	request, err := r.transaction(updates)
	if err != nil {
		return err
	}
	err = updater.exchange(request+"prepare\n", "prepare: ok\n")
	if IsLocked(err) {
		return err
	}
	for _, update := range updates {
		if update.Written == nil {
			continue
		}
		if lost := r.Secure(*update.Written, update.Old, update.New); lost != nil { // which also explains a failure
			_ = updater.stop(nil) // aborts
			return lost
		}
	}
	return err
}

func (r *Repo) transaction(updates []RefUpdate) (string, error) {
	zero := OID(strings.Repeat("0", 2*r.newHash().Size()))
	orZero := func(id OID) OID {
		if id == "" {
			return zero
		}
		return id
	}
	var request strings.Builder
	request.WriteString("start\n")
	for _, update := range updates {
		if strings.ContainsAny(update.Name, " \n\x00") {
			return "", fmt.Errorf("%q is not a ref name", update.Name)
		}
		fmt.Fprintf(&request, "option no-deref\nupdate %s %s %s\n", update.Name, orZero(update.New), orZero(update.Old))
	}
	return request.String(), nil
}

// explainUpdate tells a lost race from other failures by looking at the refs,
// since Git's wording differs between versions and ref formats.
func (r *Repo) explainUpdate(err error, updates []RefUpdate) error {
	if err == nil {
		return nil
	}
	for _, update := range updates {
		if now, readErr := r.Resolve(update.Name); readErr == nil && now != update.Old {
			return fmt.Errorf("update %s: %w", update.Name, ErrRefMoved)
		}
	}
	return err
}

// Ref is a ref and its value.
type Ref struct {
	Name string
	ID   OID
}

// Refs lists the refs below the prefixes, or all of them.
func (r *Repo) Refs(prefixes ...string) ([]Ref, error) {
	out, err := r.git(append([]string{"for-each-ref", "--format=%(objectname) %(refname)"}, prefixes...)...).output()
	var refs []Ref
	for line := range strings.Lines(string(out)) {
		id, name, _ := strings.Cut(strings.TrimSuffix(line, "\n"), " ")
		refs = append(refs, Ref{name, OID(id)})
	}
	return refs, err
}

// AwaitRef returns once no update of a ref is under way. A git process
// outlives a runner that is killed, and may yet finish a landing.
func (r *Repo) AwaitRef(name string) error {
	tip, err := r.Resolve(name)
	if err != nil || tip == "" {
		return err
	}
	err = r.git("update-ref", "--no-deref", "--stdin").input([]byte("verify " + name + " " + string(tip) + "\n")).run()
	if IsLocked(err) {
		return err
	}
	return nil // any other failure means that it has moved
}

// RenameBranch also takes along the HEAD of a worktree that is on the branch.
func (r *Repo) RenameBranch(from, to string) error {
	return r.git("branch", "--move", "--", from, to).run()
}
