package hooks

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sdj/hooks/shell"
	"sdj/protect"
	"sdj/protect/confine"
)

const leaveToHandoff = "Do the task without this change, and describe it under \"handoff\" in your last message for a human to make."

// confine denies at once what would block the task later (HOOK-002).
func (p *Project) confine(e edit) []shell.Finding {
	for _, target := range e.targets {
		name, inside := below(p.Root, target)
		switch {
		case inside && p.protects(name, e):
			return []shell.Finding{e.causes(shell.Finding{
				Rule: "HOOK-002 protected-path", Verdict: shell.Deny, Alternative: leaveToHandoff,
				Reason: "This file decides what the runner, Git or CI executes, so an agent's change to it would block the task (SEC-002).",
			})}
		case !inside && !p.mayWriteOutside(target, e):
			return []shell.Finding{e.causes(shell.Finding{
				Rule: "HOOK-002 outside-worktree", Verdict: shell.Deny,
				Reason:      "An agent run changes nothing outside its worktree.",
				Alternative: "Use a path inside the worktree, or below $TMPDIR for scratch files.",
			})}
		}
	}
	return nil
}

func (p *Project) protects(name string, e edit) bool {
	if top, _, _ := strings.Cut(fold(name), "/"); top == ".git" {
		return true
	}
	if slices.Contains(strings.Split(name, "/"), "node_modules") { // installed packages are ignored, and never land
		return false
	}
	// Making or filling a directory such as scripts/ changes no protected file in it.
	if info, err := os.Stat(p.path(name)); !e.removes && (err == nil && info.IsDir() || strings.HasPrefix(e.part, "mkdir ")) {
		name += "/any-file"
	}
	return p.limits().Protected.Protected(name)
}

func (p *Project) mayWriteOutside(path string, e edit) bool {
	home := os.Getenv("HOME")
	// These may lie in the temporary directory without being temporary.
	kept := []string{p.checkout, p.CommonDir, home}
	if at := checkoutAround(path); at.GitDir != "" && at.CommonDir == p.CommonDir {
		kept = append(kept, at.Root)
	}
	within := func(dir string) bool {
		if !filepath.IsAbs(dir) {
			return false
		}
		dir = resolve(dir)
		return confine.Contains(dir, path) && !slices.ContainsFunc(kept, func(k string) bool {
			return k != "" && confine.Contains(dir, resolve(k)) && confine.Contains(resolve(k), path)
		})
	}
	if slices.ContainsFunc(protect.TempDirs(), within) || slices.ContainsFunc(p.limits().Writable, within) {
		return true
	}
	return e.part != "" && slices.ContainsFunc(confine.Caches(home), func(cache confine.Cache) bool {
		return slices.ContainsFunc(slices.Concat(cache.Dirs, cache.Files), within)
	})
}
