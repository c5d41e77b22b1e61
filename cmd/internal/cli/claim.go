package cli

import (
	"strings"

	"sdj/cmd/internal/config"
	"sdj/events"
	"sdj/gitcore"
)

type claimCmd struct{ Move }

func (*claimCmd) Help() string {
	return `Moves a task whose needs are done from todo to doing. The claim records its target: the configured one, or else the branch that is checked out.

Example:

	git sdj claim api`
}

func (c *claimCmd) Run(app *App) error {
	return recordWith(app, func(tx *events.Tx) (events.Event, error) {
		claim := c.event(events.EventClaim)
		target, tip, err := app.Target()
		if err != nil {
			return claim, err
		}
		claim.Target, claim.Base = target, string(tip)
		return tx.Append(claim)
	})
}

// Target is the branch that a task claimed now would land on, and its tip.
func (a *App) Target() (branch string, tip gitcore.OID, err error) {
	root, err := a.UserCheckout()
	if err != nil {
		return "", "", err
	}
	defaults, err := config.LoadDefaults(root)
	if err != nil {
		return "", "", err
	}
	if branch = defaults.Target; branch == "" {
		if branch, err = checkedOutTarget(a.repo); err != nil {
			return "", "", err
		}
	}
	switch tip, err = a.repo.Resolve(gitcore.BranchRef(branch)); {
	case err != nil || tip != "":
		return branch, tip, err
	case defaults.Target == "":
		return "", "", gitcore.Invalid("branch %s has no commits yet, so there is nothing to build on; make a first commit", branch)
	default:
		return "", "", gitcore.Invalid("the target branch %s does not exist or has no commits; create it, or correct target in %s", branch, config.DefaultsFile)
	}
}

func checkedOutTarget(repo *gitcore.Repo) (string, error) {
	const wayOn = "switch to the branch that work should land on, or set target in " + config.DefaultsFile
	branch, err := repo.Here().Branch()
	switch {
	case err != nil:
		return "", err
	case branch == "":
		return "", gitcore.Invalid("HEAD is detached and no target is configured; %s", wayOn)
	case strings.HasPrefix(branch, "sdj/") && strings.Count(branch, "/") == 2:
		return "", gitcore.Invalid("%s is a task's own branch and no target is configured; %s", branch, wayOn)
	}
	return branch, nil
}
