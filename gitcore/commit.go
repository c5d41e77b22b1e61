package gitcore

import (
	"context"
	"fmt"
	"strings"
	"sync"
	"time"
)

// Commit is a parsed commit. The zero Commit stands for an unborn ref.
type Commit struct {
	ID      OID
	Tree    OID
	Parents []OID
	Author  string // name, address and time, which a rebase keeps
	Message string
}

// ReadCommit returns the commit that an id or ref names, or the zero Commit if
// there is none.
func (r *Repo) ReadCommit(name string) (commit Commit, err error) {
	err = r.ReadMany([]string{name}, func(_ int, object Object) error {
		if object.ID != "" && object.Type != "commit" {
			return fmt.Errorf("%s is a %s, not a commit", name, object.Type)
		}
		commit = parseCommit(object)
		return nil
	})
	return commit, err
}

// FirstParent returns the commit that a commit was made on, or an InputError.
func (r *Repo) FirstParent(commit Commit) (parent Commit, err error) {
	if len(commit.Parents) > 0 {
		parent, err = r.ReadCommit(string(commit.Parents[0]))
	}
	if err == nil && parent.ID == "" {
		err = Invalid("this repository does not hold what came before commit %s; in a shallow clone, use `git fetch --unshallow`", commit.ID.Short())
	}
	return parent, err
}

func parseCommit(object Object) Commit {
	headers, message, _ := strings.Cut(string(object.Data), "\n\n")
	commit := Commit{ID: object.ID, Message: message}
	for line := range strings.SplitSeq(headers, "\n") {
		switch name, value, _ := strings.Cut(line, " "); name {
		case "tree":
			commit.Tree = OID(value)
		case "parent":
			commit.Parents = append(commit.Parents, OID(value))
		case "author":
			commit.Author = value
		}
	}
	return commit
}

// NewCommit describes a commit to make.
type NewCommit struct {
	Tree    OID
	Parents []OID // empty ids are left out
	Message string
}

// Commit adds an unsigned commit in the name of the configured author. It
// starts no signer, so it can never prompt.
func (b *Batch) Commit(c NewCommit) (OID, error) {
	author, err := b.repo.Identity()
	if err != nil {
		return "", err
	}
	return b.commitBy(c, author, author), nil
}

// Draft adds a commit that only serves to compute a merge, and so needs nobody's name.
func (b *Batch) Draft(tree OID, parents ...OID) OID {
	nobody := Identity{Name: "git sdj"}
	return b.commitBy(NewCommit{Tree: tree, Parents: parents, Message: "draft"}, nobody, nobody)
}

func (b *Batch) commitBy(c NewCommit, author, committer Identity) OID {
	data := fmt.Appendf(nil, "tree %s\n", c.Tree)
	for _, parent := range c.Parents {
		if parent != "" {
			data = fmt.Appendf(data, "parent %s\n", parent)
		}
	}
	now := time.Now()
	data = fmt.Appendf(data, "author %s\ncommitter %s\n\n%s", author.at(now), committer.at(now), c.text())
	return b.add("commit", data)
}

func (c NewCommit) text() string {
	return strings.TrimRight(strings.ReplaceAll(c.Message, "\x00", ""), "\n") + "\n"
}

// SignTimeout bounds a signer that may be waiting for a passphrase.
const SignTimeout = 20 * time.Second

// SignError means that commit.gpgsign is set and the signer did not sign.
type SignError struct{ Cause string }

func (e *SignError) Error() string {
	return "commit.gpgsign is set, but " + e.Cause + "; unlock the signing key in its agent " +
		"(`git commit-tree -S -m test HEAD^{tree}` must work without a prompt)"
}

// WriteCommit stores a commit for the user's history: with their author and
// committer, and signed if they sign.
func (r *Repo) WriteCommit(ctx context.Context, c NewCommit) (Commit, error) {
	config, err := r.Config()
	if err != nil {
		return Commit{}, err
	}
	var id OID
	if config.Bool("commit.gpgsign") {
		id, err = r.writeSigned(ctx, c)
	} else {
		id, err = r.writeUnsigned(c)
	}
	if err != nil {
		return Commit{}, err
	}
	return r.ReadCommit(string(id))
}

func (r *Repo) writeUnsigned(c NewCommit) (OID, error) {
	author, err := r.Identity()
	if err != nil {
		return "", err
	}
	committer, err := r.Committer()
	if err != nil {
		return "", err
	}
	batch := r.NewBatch()
	id := batch.commitBy(c, author, committer)
	return id, batch.Flush()
}

// signer is the user's signing program. It is asked for one signature at a
// time, and no more once it has timed out, since every call would wait as long.
var signer struct {
	sync.Mutex
	stuck error
}

func (r *Repo) writeSigned(ctx context.Context, c NewCommit) (OID, error) {
	signer.Lock()
	defer signer.Unlock()
	if signer.stuck != nil {
		return "", signer.stuck
	}
	args := []string{"commit-tree", "-S", string(c.Tree)}
	for _, parent := range c.Parents {
		if parent != "" {
			args = append(args, "-p", string(parent))
		}
	}
	deadline, cancel := context.WithTimeout(ctx, SignTimeout)
	defer cancel()
	sign := r.git(args...).config("i18n.commitEncoding=UTF-8").input([]byte(c.text()))
	if r.Root != "" {
		sign.dir = r.Root // gpg.program and user.signingKey may be relative paths
	}
	out, err := sign.once(deadline)
	switch {
	case err == nil:
		return OID(strings.TrimSpace(string(out))), nil
	case ctx.Err() != nil:
		return "", ctx.Err()
	case deadline.Err() != nil:
		signer.stuck = &SignError{fmt.Sprintf("the signer timed out after %s, probably waiting for a passphrase", SignTimeout)}
		return "", signer.stuck
	default:
		return "", &SignError{"signing failed: " + err.Error()}
	}
}
