package events

import (
	"context"
	"strings"

	"sdj/gitcore"
)

// SyncReport says what an exchange with a remote did.
type SyncReport struct {
	Remote   string      `json:"remote"`
	Tip      gitcore.OID `json:"tip"` // empty if neither side has a ledger
	Received bool        `json:"received"`
	Sent     bool        `json:"sent"`
	Tasks    int         `json:"tasks"`
	Events   int         `json:"events"`
	// Replayed counts the local events that were put on top of the remote's.
	Replayed  int        `json:"replayed"`
	Renamed   []Rename   `json:"renamed"`
	Conflicts []Conflict `json:"conflicts"`
	// Kept is the ref of the local ledger as it was before a replay.
	Kept string `json:"kept,omitempty"`
}

// Rename is a local task that gave its id up to another task on the remote.
type Rename struct {
	From string `json:"from"`
	To   string `json:"to"`
}

// Conflict is a local change that no longer applied, and is now a note on its task.
type Conflict struct {
	Task   string `json:"task"`
	Change string `json:"change"` // an event's type, or "edit"
	Why    string `json:"why"`
}

// Authority is a remote whose ledger is the one that counts.
type Authority struct {
	Context context.Context
	Remote  gitcore.Remote
	// Refspecs are fetched whenever the ledger is.
	Refspecs []string
	// Offline waits before the next try at a remote that cannot be reached, or
	// gives up by returning an error. If it is nil, there is no next try.
	Offline func(error) error
	// Replayed hears of local commits that had to be replayed. Like Offline, it
	// is called with no lock held.
	Replayed func(SyncReport)
}

// Follow makes every later Update count only once the remote has accepted it.
// A callback sees the state as last fetched, and is called again if that was stale.
func (l *Ledger) Follow(authority Authority) { l.authority.Store(&authority) }

// Push adds refs to the push that publishes the transaction, so that the remote
// takes all or nothing. It has no effect unless the ledger follows an Authority.
func (tx *Tx) Push(refs ...gitcore.Ref) { tx.pushes = append(tx.pushes, refs...) }

// Pull is Sync with the Authority, if there is one. It waits through Offline.
func (l *Ledger) Pull() error {
	authority := l.authority.Load()
	if authority == nil {
		return nil
	}
	return l.newExchange(*authority).sync()
}

// Sync takes the remote's ledger, puts local changes on top, and pushes them.
// The report holds what was done even if a later step failed.
func (l *Ledger) Sync(ctx context.Context, remote gitcore.Remote, extraRefspecs ...string) (SyncReport, error) {
	x := l.newExchange(Authority{Context: ctx, Remote: remote, Refspecs: extraRefspecs})
	err := x.sync()
	return x.report, err
}

func acceptedPrefix(project string) string { return "refs/sdj/" + project + "/remotes/" }

// SyncedRemotes names the remotes that have been seen to hold the project's ledger.
func SyncedRemotes(repo *gitcore.Repo, project string) (names []string, err error) {
	refs, err := repo.Refs(acceptedPrefix(project))
	for _, ref := range refs {
		names = append(names, strings.TrimPrefix(ref.Name, acceptedPrefix(project)))
	}
	return names, err
}

// RemoteProjects names the projects that have a ledger on the remote.
func RemoteProjects(ctx context.Context, remote gitcore.Remote) (projects []string, err error) {
	refs, err := remote.RefNames(ctx, Ref("*"))
	for _, ref := range refs {
		project, _, _ := strings.Cut(strings.TrimPrefix(ref, "refs/sdj/"), "/")
		if ref == Ref(project) && CheckProject(project) == nil {
			projects = append(projects, project)
		}
	}
	return projects, err
}
