package gitcore

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
)

// transferTimeout ends an exchange with a server that has stopped answering.
const transferTimeout = 5 * time.Minute

// Remote is one of the repository's configured remotes.
type Remote struct {
	Name string
	// Attended lets Git and ssh ask the user for a password.
	Attended bool
	repo     *Repo
}

// Remote returns the remote of that name, or an InputError.
func (r *Repo) Remote(name string) (Remote, error) {
	config, err := r.Config()
	if err == nil && (config.Get("remote."+name+".url") == "" || strings.HasPrefix(name, "-")) {
		err = Invalid("there is no remote %q; add it with `git remote add`, or name one that `git remote` lists", name)
	}
	return Remote{Name: name, repo: r}, err
}

// Remotes names the configured remotes.
func (r *Repo) Remotes() ([]string, error) {
	names, err := r.git("remote").output()
	return strings.Fields(string(names)), err
}

// RefNames asks the remote which of its refs match a pattern.
func (m Remote) RefNames(ctx context.Context, pattern string) (names []string, err error) {
	out, err := m.exchange(ctx, "ls-remote", "--refs", m.Name, pattern)
	for line := range strings.Lines(string(out)) {
		_, name, _ := strings.Cut(strings.TrimSpace(line), "\t")
		names = append(names, name)
	}
	return names, m.unreachable(err)
}

// Tracking is the ref that follows one of the remote's branches.
func (m Remote) Tracking(branch string) string { return "refs/remotes/" + m.Name + "/" + branch }

// Refspec fetches a branch, or the branches that match a pattern, to where they are tracked.
func (m Remote) Refspec(branch string) string {
	return "+" + BranchRef(branch) + ":" + m.Tracking(branch)
}

// UnreachableError means that an exchange did not come to an end. A push may have been taken all the same.
type UnreachableError struct {
	Remote string
	Err    error
}

func (e *UnreachableError) Error() string {
	text := fmt.Sprintf("cannot reach %s: %v", e.Remote, e.Err)
	if containsAny(text, "Permission denied (", "Host key verification failed", "terminal prompts disabled") {
		text += fmt.Sprintf("\nA run answers no prompts: `git fetch %s` has to work without one, through ssh-agent or a credential helper", e.Remote)
	}
	return text
}

func (e *UnreachableError) Unwrap() error { return e.Err }

// RejectedError is a push that the server answered with no. Nothing of it was taken.
type RejectedError struct {
	Remote  string
	Reasons []string // "REF: why"
	// Stale means that somebody else moved a ref first or the transfer broke off, as opposed to a rule of the server's.
	Stale  bool
	Stderr string
}

func (e *RejectedError) Error() string {
	return strings.TrimSpace(fmt.Sprintf("%s refused the push (%s)\n%s", e.Remote, strings.Join(e.Reasons, "; "), e.Stderr))
}

func (m Remote) exchange(ctx context.Context, args ...string) ([]byte, error) {
	limited, cancel := context.WithTimeout(ctx, transferTimeout)
	defer cancel()
	cmd := m.repo.git(args...).config("remote." + m.Name + ".mirror=false") // a mirror takes no refspecs
	if m.repo.Root != "" {
		cmd.dir = m.repo.Root // a URL may be a relative path
	}
	cmd.attended = m.Attended
	out, err := cmd.once(limited)
	if err != nil && ctx.Err() != nil {
		return nil, context.Cause(ctx)
	}
	return out, err
}

func (m Remote) unreachable(err error) error {
	if _, fromGit := errors.AsType[*CommandError](err); fromGit {
		return &UnreachableError{m.Name, err}
	}
	return err
}

// Fetch updates local refs by refspecs, and deletes those that a pattern no
// longer finds. A refspec without a * must name a ref that the remote has.
func (m Remote) Fetch(ctx context.Context, refspecs ...string) error {
	args := append([]string{
		"fetch", "--quiet", "--prune", "--no-prune-tags", "--no-tags", "--no-write-fetch-head", "--no-auto-maintenance",
		"--no-recurse-submodules", "--no-show-forced-updates", "--refmap=", m.Name,
	}, refspecs...)
	overtaken := func(err error) bool { // by another fetch into this clone, such as an editor's
		return IsLocked(err) || stderrHas(err, "cannot lock ref", "fetching ref ")
	}
	err := retry(overtaken, func() error {
		_, err := m.exchange(ctx, args...)
		return err
	})
	if stderrHas(err, "couldn't find remote ref") {
		return Invalid("%w; push that branch to %s first", err, m.Name)
	}
	return m.unreachable(err)
}

// Push makes all of the updates or none, and never forces one. A Ref without an ID is deleted.
func (m Remote) Push(ctx context.Context, refs ...Ref) error {
	args := []string{"push", "--porcelain", "--no-verify", "--no-follow-tags", "--no-signed", "--recurse-submodules=no"}
	if len(refs) > 1 {
		args = append(args, "--atomic")
	}
	args = append(args, m.Name)
	for _, ref := range refs {
		args = append(args, string(ref.ID)+":"+ref.Name)
	}
	out, err := m.exchange(ctx, args...)
	failed, ok := errors.AsType[*CommandError](err)
	if !ok {
		return err
	}
	if rejected := m.rejection(string(out), failed.Stderr); rejected != nil {
		return rejected
	}
	return m.unreachable(err)
}

func (m Remote) rejection(porcelain, stderr string) *RejectedError {
	rejected := &RejectedError{Remote: m.Name, Stderr: stderr}
	for line := range strings.Lines(porcelain) {
		fields := strings.Split(strings.TrimSpace(line), "\t")
		if len(fields) == 3 && fields[0] == "!" && strings.Contains(fields[2], "rejected]") {
			_, ref, _ := strings.Cut(fields[1], ":")
			rejected.Reasons = append(rejected.Reasons, ref+": "+fields[2])
		}
	}
	if strings.Contains(stderr, "does not support --atomic") {
		rejected.Reasons = append(rejected.Reasons, "it cannot take an atomic push")
	}
	if rejected.Reasons == nil {
		return nil
	}
	rejected.Stale = strings.Contains(stderr, "cannot lock ref") || !slices.ContainsFunc(rejected.Reasons, isServersRule)
	return rejected
}

// isServersRule is false for a lost race, a broken transfer, and a ref that only failed along with another of an atomic push.
func isServersRule(reason string) bool {
	return !containsAny(reason, "fetch first", "non-fast-forward", "stale info", "cannot lock ref", "failed to update ref",
		"failed to lock", "incorrect old value", "reference already exists", "reference does not exist",
		"unpacker error", "atomic transaction failed", "atomic push fail")
}

// PushLFS uploads the large files of a commit, which the pre-push hook that Push skips would have done.
func (m Remote) PushLFS(ctx context.Context, commit OID) error {
	if !Exists(m.repo.CommonDir + "/lfs/objects") {
		return nil
	}
	_, err := m.exchange(ctx, "lfs", "push", m.Name, string(commit))
	return err
}
