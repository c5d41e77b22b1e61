package gitcore

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// commitHooks are the hooks that `git commit` runs.
var commitHooks = []string{"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit"}

// HasCommitHooks reports whether a commit in this checkout would run a hook.
func (c Checkout) HasCommitHooks() (bool, error) {
	hooks, err := c.hooks()
	if err != nil {
		return false, err
	}
	config, err := c.repo.Config()
	configured := slices.ContainsFunc(config, func(e ConfigEntry) bool {
		return strings.HasPrefix(e.Key, "hook.") && slices.Contains(commitHooks, e.Value)
	})
	return configured || len(hooks) > 0, err
}

// hooks gives the program of each commit hook: the repository's, or else the
// one that was installed for this worktree alone.
func (c Checkout) hooks() (map[string]string, error) {
	shared, err := c.hooksDir()
	dirs := []string{shared}
	if own, err := filepath.EvalSymlinks(c.ownHooks()); err == nil {
		dirs = append(dirs, own)
	}
	hooks := map[string]string{}
	for _, dir := range slices.Backward(dirs) {
		for _, name := range commitHooks {
			path := filepath.Join(dir, name)
			if info, err := os.Stat(path); err == nil && !info.IsDir() && info.Mode()&0o111 != 0 {
				hooks[name] = path
			}
		}
	}
	return hooks, err
}

// hooksDir falls back on the user's own hooks when core.hooksPath names an
// ignored directory, such as husky's, that a new worktree lacks.
func (c Checkout) hooksDir() (string, error) {
	dir, err := c.repo.HooksDir(c.Dir)
	if err != nil || Exists(dir) {
		return dir, err
	}
	return c.repo.HooksDir(c.repo.Root)
}

func (c Checkout) ownHooks() string { return filepath.Join(c.GitDir, "sdj-hooks") }

// ForgetOwnHooks undoes KeepHooks, which must not keep a Shadow that calls them.
func (c Checkout) ForgetOwnHooks() error { return RemoveAll(c.ownHooks()) }

// KeepHooks makes the hooks that were installed in the Shadow, as files or by
// core.hooksPath, the worktree's own. They only ever run in a later Shadow.
func (s *Shadow) KeepHooks() error {
	config, err := ConfigFile(filepath.Join(s.Dir, "config"))
	if err != nil {
		return err
	}
	installed := filepath.Join(s.Dir, "hooks")
	if path := config.Get("core.hookspath"); path != "" && path != installed {
		return os.Symlink(absolute(s.checkout.Dir, path), s.checkout.ownHooks())
	}
	if !Exists(installed) {
		return nil
	}
	return os.Rename(installed, s.checkout.ownHooks())
}
