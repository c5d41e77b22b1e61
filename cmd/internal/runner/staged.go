package runner

import (
	"os"
	"slices"
	"strings"

	"sdj/cmd/internal/config"
	"sdj/gitcore"
	"sdj/protect"
	"sdj/worktree"
)

// CheckStaged is the pre-commit check of HOOK-002, under the configuration of
// the user's checkout at root. It returns the number of files that it looked at.
func CheckStaged(repo *gitcore.Repo, root string, masker *protect.Masker) (int, error) {
	if repo.InShadow() {
		return 0, nil // the runner's own commit: it has guarded the change, and knows what a human allowed
	}
	changes, err := repo.Staged()
	if err != nil {
		return 0, err
	}
	guard := config.LoadGuard(root)
	if slices.ContainsFunc(changes, func(c gitcore.Change) bool { return c.Path == guard.SpecGate.MarkerFile && c.New.ID != "" }) {
		return 0, gitcore.Refuse("HOOK-003", "%s opens the spec gate and must not be committed; use `git rm --cached` on it", guard.SpecGate.MarkerFile)
	}
	ours := slices.DeleteFunc(slices.Clone(changes), func(c gitcore.Change) bool { return c.Path != guard.RulesFile && !isOurConfiguration(c.Path) })
	if err := findSecrets(repo, masker, ours); asSetback(err) != nil {
		return 0, gitcore.Refuse("HOOK-002", "%s", asSetback(err).detail)
	} else if err != nil {
		return 0, err
	}
	branch, err := repo.Here().Branch()
	if err != nil || os.Getenv("SDJ_TASK") == "" && !worktree.IsTaskBranch(branch) {
		return len(changes), err
	}
	cfg, err := config.Load(root)
	if err != nil {
		return 0, err
	}
	protected, err := ProtectedPaths(repo, cfg)
	if err != nil {
		return 0, err
	}
	if touched := protected.Among(gitcore.Paths(changes)); len(touched) > 0 {
		return 0, gitcore.Refuse("HOOK-002", "SEC-002 protects %s, which a task may not commit; unstage that with `git restore --staged`, "+
			"and let a human send it through `git sdj handoff`", worktree.List(touched))
	}
	return len(changes), nil
}

func isOurConfiguration(path string) bool {
	path = strings.ToLower(path)
	return strings.HasPrefix(path, ".specdojo/") || path == worktree.IncludeFile
}
