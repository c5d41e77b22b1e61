package worktree

import (
	"context"
	"sync"

	"sdj/gitcore"
)

// Site is where a command that we do not control is to run.
type Site struct {
	Dir    string
	Shadow string // the throw-away Git directory that it may write, if any
}

// Action runs commands at a Site. Confining them is the caller's job.
type Action func(ctx context.Context, site Site) error

// Options describe a project's worktrees.
type Options struct {
	Project string
	// SetupID stands for the setup commands, so that a change to them runs
	// them again. It is empty when there are none.
	SetupID string
	// Remote, if set, is where the targets are. The user's own branches are then left alone.
	Remote *gitcore.Remote
}

// Manager hands out the worktrees of one project. It is safe for concurrent
// use; the caller holds a task's lock while it uses that task's worktree.
type Manager struct {
	Options
	repo     *gitcore.Repo
	home     string
	included func() (stamps, error)
	recycled *sync.Map // the directories of the spares that this process has wiped
}

// NewManager touches nothing on disk.
func NewManager(repo *gitcore.Repo, options Options) *Manager {
	m := &Manager{Options: options, repo: repo, home: Home(repo), recycled: &sync.Map{}}
	m.included = sync.OnceValues(m.listIncluded)
	return m
}
