package config

import (
	"path/filepath"

	"sdj/gitcore"
)

// MainCheckout is the top of the main checkout, also where a stray core.bare
// hides it from Git. In a bare repository it is the Git directory, which holds
// no configuration.
func MainCheckout(repo *gitcore.Repo) (string, error) {
	root, err := repo.MainRoot()
	switch {
	case root != "" || err != nil:
		return root, err
	case filepath.Base(repo.CommonDir) == ".git" && wasCheckedOut(repo):
		return filepath.Dir(repo.CommonDir), nil
	}
	return repo.CommonDir, nil
}

// wasCheckedOut tells a checkout's Git directory from that of `git clone --bare`.
func wasCheckedOut(repo *gitcore.Repo) bool {
	return gitcore.Exists(filepath.Join(repo.CommonDir, "index"))
}

// RequireCheckout says why there is no checkout to work from. A stray core.bare
// is refused in linked worktrees too: from there, a landing would move the main
// checkout's branch and leave its files behind (GIT-004).
func RequireCheckout(repo *gitcore.Repo) error {
	if root, err := repo.MainRoot(); err != nil || root != "" && repo.Root != "" {
		return err
	}
	// A repository that was made bare on purpose keeps its index, but not its files.
	inUse := repo.Root == "" || gitcore.Exists(filepath.Join(filepath.Dir(repo.CommonDir), filepath.Dir(DefaultsFile)))
	if undo := undoBare(repo); undo != nil && wasCheckedOut(repo) && inUse {
		return gitcore.Refuse("GIT-004", "core.bare is true, so Git no longer sees the checkout of %s; "+
			"an agent or a test may have set it. Undo that with `%s`", repo.CommonDir, undo)
	}
	if repo.Root == "" {
		return gitcore.Invalid("there is no checkout here; change to a working tree of the repository (`git worktree list` shows them)")
	}
	return nil
}

// undoBare is the command that switches core.bare off, or nil if it is not on.
func undoBare(repo *gitcore.Repo) Command {
	own := filepath.Join(repo.CommonDir, "config.worktree")
	if settings, err := gitcore.ConfigFile(own); err == nil && settings.Bool("core.bare") {
		return Command{"git", "config", "--file", own, "core.bare", "false"}
	}
	if settings, err := repo.Config(); err == nil && settings.Bool("core.bare") {
		return Command{"git", "config", "core.bare", "false"}
	}
	return nil
}
