package forge

import (
	"context"
	"fmt"
	"path"
	"regexp"
	"strings"
	"sync"

	"sdj/gitcore"
)

// State is where a pull request stands.
type State string

// The states, as gh writes them.
const (
	Open   State = "OPEN"
	Closed State = "CLOSED"
	Merged State = "MERGED"
)

// PullRequest is what gh reports of one.
type PullRequest struct {
	URL         string `json:"url"`
	State       State  `json:"state"`
	Branch      string `json:"headRefName"`
	FromFork    bool   `json:"isCrossRepository"`
	MergeCommit struct {
		ID gitcore.OID `json:"oid"`
	} `json:"mergeCommit"`
}

const fields = "url,state,headRefName,isCrossRepository,mergeCommit"

// Request is a pull request to open, from a branch that is pushed.
type Request struct{ Branch, Target, Title, Body string }

var urlPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^https?://[\w.:/-]+/pull/\d+$`) })

// IsURL reports whether text is a pull request's address, and so one plain word to a shell.
func IsURL(text string) bool { return urlPattern().MatchString(text) }

// Propose returns the address of the branch's open pull request, which it opens if there is none.
func (f Forge) Propose(ctx context.Context, r Request) (string, error) {
	open, err := f.list(ctx, "--head="+r.Branch, "--base="+r.Target, "--limit=100")
	if err != nil {
		return "", err
	}
	for _, pull := range open {
		if !pull.FromFork && IsURL(pull.URL) { // anyone can give a fork's branch the same name
			return pull.URL, nil
		}
	}
	out, err := f.gh(ctx, r.Body, "pr", "create", "--head="+r.Branch, "--base="+r.Target, "--title="+r.Title, "--body-file=-")
	if err != nil {
		return "", err
	}
	for word := range strings.FieldsSeq(string(out)) {
		if IsURL(word) {
			return word, nil
		}
	}
	return "", fmt.Errorf("`gh pr create` printed no pull request's address: %.200q", out)
}

// ListOpen returns the newest open pull requests, up to 1,000.
func (f Forge) ListOpen(ctx context.Context) ([]PullRequest, error) {
	return f.list(ctx, "--limit=1000")
}

func (f Forge) list(ctx context.Context, filters ...string) ([]PullRequest, error) {
	return query[[]PullRequest](ctx, f, append([]string{"pr", "list", "--state=open"}, filters...)...)
}

// View reads a branch's pull request. Only the number in url reaches gh, so an
// address from a ledger cannot send gh and its token to another host.
func (f Forge) View(ctx context.Context, url, branch string) (PullRequest, error) {
	pull, err := query[PullRequest](ctx, f, "pr", "view", path.Base(url))
	if err == nil && (pull.Branch != branch || pull.FromFork) {
		return PullRequest{}, fmt.Errorf("%s is not from branch %s of this repository", pull.URL, branch)
	}
	return pull, err
}
