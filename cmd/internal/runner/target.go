package runner

import (
	"cmp"

	"sdj/cmd/internal/config"
	"sdj/gitcore"
	"sdj/worktree"
)

// TargetFor is the branch that a task claimed now would land on, and its tip:
// the configured one, or else the one that is checked out.
func TargetFor(repo *gitcore.Repo, configured string) (branch string, tip gitcore.OID, err error) {
	if branch = configured; branch == "" {
		if branch, err = checkedOutTarget(repo); err != nil {
			return "", "", err
		}
	}
	switch tip, err = repo.Resolve(gitcore.BranchRef(branch)); {
	case err != nil || tip != "":
		return branch, tip, err
	case configured == "":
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
	case worktree.IsTaskBranch(branch):
		return "", gitcore.Invalid("%s is a task's own branch and no target is configured; %s", branch, wayOn)
	}
	return branch, nil
}

// DefaultTarget is the target of the tasks that this runner claims. It is
// settled once, so that switching branches during a run does not scatter its work.
func (r *Runner) DefaultTarget() (worktree.Target, error) {
	if r.Remote != "" || r.Config.Land == config.LandPR { // the branch need not exist here
		r.defaultTarget = cmp.Or(r.defaultTarget, r.Config.Target)
	}
	if r.defaultTarget == "" {
		var err error
		if r.defaultTarget, _, err = TargetFor(r.Repo, r.Config.Target); err != nil {
			return worktree.Target{}, err
		}
	}
	return r.worktrees.Target(r.defaultTarget), nil
}
