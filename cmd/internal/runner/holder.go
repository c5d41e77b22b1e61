package runner

import (
	"crypto/rand"
	"os"
	"strings"

	"github.com/google/renameio/v2"

	"sdj/events"
	"sdj/gitcore"
	"sdj/worktree"
)

// holder is a run's id as claims record it: RUN.CLONE, or RUN@CLONE for a run
// under a remote's authority, which holds a lease there.
type holder string

func newHolder(run, clone string, leased bool) holder {
	if leased {
		return holder(run + "@" + clone)
	}
	return holder(run + "." + clone)
}

func (h holder) leased() bool { return strings.Contains(string(h), "@") }

func (h holder) clone() string { return string(h[strings.IndexAny(string(h), ".@")+1:]) }

// knownClone is the random name by which this clone tells its own claims from
// those that sync has brought. It is empty before the first run.
func knownClone(repo *gitcore.Repo) string {
	name, _ := os.ReadFile(repo.StateDir("clone"))
	return strings.TrimSpace(string(name))
}

func nameClone(repo *gitcore.Repo) (string, error) {
	lock, err := repo.Lock("clone")
	if err != nil {
		return "", err
	}
	defer lock.Close()
	if name := knownClone(repo); name != "" {
		return name, nil
	}
	name := strings.ToLower(rand.Text()[:10])
	return name, renameio.WriteFile(repo.StateDir("clone"), []byte(name+"\n"), 0o666)
}

// madeHere reports whether a claim is one that a run like this made in this clone.
func (r *Runner) madeHere(run string) bool {
	h := holder(run)
	return h.clone() == knownClone(r.Repo) && (!h.leased() || r.lease != nil)
}

func (r *Runner) madeElsewhere(claim events.Claim) bool {
	return claim.Run != "" && holder(claim.Run).clone() != knownClone(r.Repo)
}

// soleRemote is the one remote that a project is synced with, or "".
func soleRemote(repo *gitcore.Repo, project string) string {
	if remotes, _ := events.SyncedRemotes(repo, project); len(remotes) == 1 {
		return remotes[0]
	}
	return ""
}

// WorktreesOf is a manager for looking at a task's work, against the target where it was claimed.
func WorktreesOf(repo *gitcore.Repo, project string, claim events.Claim) *worktree.Manager {
	options := worktree.Options{Project: project}
	if holder(claim.Run).leased() {
		if remote, err := repo.Remote(soleRemote(repo, project)); err == nil {
			options.Remote = &remote
		}
	}
	return worktree.NewManager(repo, options)
}
