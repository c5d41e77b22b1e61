package cli

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"sdj/cmd/internal/runner"
	"sdj/cmd/internal/view"
	"sdj/events"
	"sdj/gitcore"
	"sdj/worktree"
)

type syncCmd struct {
	Remote string `arg:"" optional:"" help:"The Git remote. Default: the only one, or else origin."`
}

func (*syncCmd) Help() string {
	return `Takes the remote's ledger once it has been checked, replays local changes on top, and pushes them, never by force. A change that no longer applies is kept as a note. In a fresh clone this brings the backlog.

Examples:

	git sdj sync
	git sdj sync upstream --project docs`
}

func (c *syncCmd) Run(app *App) error {
	if err := refuseInAgentRun(); err != nil {
		return err
	}
	ledger, err := app.Ledger()
	if err != nil {
		return err
	}
	remote, err := c.remote(app.repo)
	if err != nil {
		return err
	}
	remote.Attended = true
	ctx, stop := interruptible()
	defer stop()
	var result view.Sync
	result.SyncReport, err = ledger.Sync(ctx, remote, remote.Refspec(worktree.Branch(app.Project, "*")))
	if err = errors.Join(err, runner.FollowRenames(app.repo, app.Project, result.Renamed)); err != nil {
		view.Replayed(app.Stderr, result.SyncReport) // a replay stands even if its push failed
		return unlessInterrupted(ctx, err)
	}
	runner.FetchSharedTargets(ctx, ledger, remote)
	if result.Tip == "" {
		if result.OtherProjects, err = events.RemoteProjects(ctx, remote); err != nil {
			return unlessInterrupted(ctx, err)
		}
	}
	return output(app, result, view.Synced)
}

func (c *syncCmd) remote(repo *gitcore.Repo) (gitcore.Remote, error) {
	if c.Remote != "" {
		return repo.Remote(c.Remote)
	}
	names, err := repo.Remotes()
	switch {
	case err != nil || len(names) == 0:
		return gitcore.Remote{}, cmp.Or(err, gitcore.Invalid("this repository has no remote; add one with `git remote add origin URL`"))
	case len(names) == 1:
		return repo.Remote(names[0])
	case slices.Contains(names, "origin"):
		return repo.Remote("origin")
	}
	return gitcore.Remote{}, gitcore.Invalid("there are several remotes (%s) and none is origin; name one, as in `git sdj sync %s`", strings.Join(names, ", "), names[0])
}
