package doctor

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"sdj/cmd/internal/config"
	"sdj/cmd/internal/runner"
	"sdj/cmd/internal/scaffold"
	"sdj/gitcore"
	"sdj/worktree"
)

func (e *exam) gitVersion() []Finding {
	version, err := e.Repo.Version()
	if err != nil {
		return failed(err)
	}
	var major, minor int
	_, _ = fmt.Sscanf(version, "%d.%d", &major, &minor) // unreadable counts as too old
	if slices.Compare([]int{major, minor}, []int{2, 38}) < 0 {
		return fail("install Git 2.38 or newer", "Git %s cannot merge without a checkout", version)
	}
	return ok("Git %s", version)
}

func (e *exam) identity() []Finding {
	author, err := e.Repo.Identity()
	_, committerErr := e.Repo.Committer()
	return orElse(failed(err, committerErr), ok("%s <%s>", author.Name, author.Email))
}

func (e *exam) checkout() []Finding {
	_, err := e.Repo.Config()
	return orElse(failed(err, config.RequireCheckout(e.Repo)), ok("%s", e.Repo.Root))
}

func (e *exam) target() []Finding {
	branch, tip, err := runner.TargetFor(e.Repo, e.config.Target)
	if err != nil {
		return failed(err)
	}
	err = e.manager().Target(branch).Busy()
	if _, busy := errors.AsType[*worktree.DirtyError](err); busy {
		return warn("", "nothing can land on %s now: %v", branch, err)
	}
	return orElse(failed(err), ok("%s, at %s", branch, tip.Short()))
}

func (e *exam) manager() *worktree.Manager { return runner.Worktrees(e.Repo, e.Project, e.config) }

// tip is the target's newest commit, or zero where the target check fails.
func (e *exam) tip() gitcore.Commit {
	_, id, err := runner.TargetFor(e.Repo, e.config.Target)
	if err != nil {
		return gitcore.Commit{}
	}
	tip, _ := e.Repo.ReadCommit(string(id))
	return tip
}

func (e *exam) worktrees() []Finding {
	home := worktree.Home(e.Repo)
	if err := worktree.CheckHome(e.Repo); err != nil {
		return fail("make "+home+" a directory that you can write", "no worktree can be made: %v", err)
	}
	return ok("%s can be written", home)
}

// signing has a commit signed that no ref will ever name.
func (e *exam) signing() []Finding {
	settings, _ := e.Repo.Config() // the checkout check reports it
	if !settings.Bool("commit.gpgsign") {
		return ok("commits are not signed")
	}
	tip := e.tip()
	if _, err := e.Repo.Identity(); err != nil || tip.ID == "" {
		return warn("mend the identity and the target first", "commit.gpgsign is set, and signing was not tried")
	}
	_, err := e.Repo.WriteCommit(e.ctx, gitcore.NewCommit{Tree: tip.Tree, Message: "Try the signer\n"})
	return orElse(failed(err), ok("a trial commit was signed"))
}

func (e *exam) ledger() []Finding {
	ledger, err := e.Ledger()
	if err != nil {
		return failed(err)
	}
	report, err := ledger.Check()
	if err == nil && len(report.Problems) > 0 {
		return fail("`git sdj fsck` lists all of the damage", "STA-001: %s", report.Problems[0].String())
	}
	return orElse(failed(err), ok("sound; tasks: %d, events: %d", report.Tasks, report.Events))
}

func (e *exam) envFiles() []Finding {
	if e.Repo.Root == "" {
		return nil
	}
	included, includeErr := e.manager().Included()
	status, err := e.Repo.Here().Status()
	if found := failed(includeErr, err); found != nil {
		return found
	}
	if left := slices.DeleteFunc(scaffold.EnvFiles(status.Ignored), included); len(left) > 0 {
		how := "name it in " + worktree.IncludeFile
		if !gitcore.Exists(filepath.Join(e.Root, worktree.IncludeFile)) {
			how = "run `git sdj init --include-env`"
		}
		return warn("if setup or the checks need one, "+how+"; agents can then read it",
			"ignored, and so missing from every worktree: %s", worktree.List(left))
	}
	return ok("no ignored .env file is left out of worktrees")
}
