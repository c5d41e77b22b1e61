package hooks

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"sdj/gitcore"
)

// Project is the worktree around a directory, or outside a repository the directory itself.
type Project struct {
	gitcore.Location
	guard    Guard
	cwd      string
	checkout string // whose configuration counts
	Settings func() Settings
	limits   func() RunLimits
	zones    func() []guardedZone
}

// Open finds the project around dir. Under the runner the configuration is the
// user's, since the agent may have written the worktree's.
func (g Guard) Open(dir string) *Project {
	cwd, _ := filepath.Abs(dir) // fails only for a relative dir in a deleted directory
	home := cwd
	if underRunner() { // the agent may have changed directory
		home = cmp.Or(os.Getenv("SDJ_WORKTREE"), cwd)
	}
	return g.project(gitcore.Discover(resolve(home)), cwd)
}

func (g Guard) project(at gitcore.Location, cwd string) *Project {
	p := &Project{Location: at, guard: g, cwd: cwd, checkout: at.Root}
	if underRunner() {
		p.checkout = resolve(cmp.Or(os.Getenv("SDJ_CHECKOUT"), at.MainRoot()))
	}
	p.Settings = sync.OnceValue(func() Settings { return g.Settings(p.checkout) })
	p.limits = sync.OnceValue(func() RunLimits { return g.RunLimits(gitcore.Discover(p.checkout)) })
	p.zones = sync.OnceValue(p.guardedZones)
	return p
}

func (p *Project) path(name string) string { return filepath.Join(p.Root, name) }

// exclude keeps files out of `git status` and `git add`, without touching a tracked file.
func (p *Project) exclude(patterns ...string) error {
	if p.CommonDir == "" {
		return nil
	}
	name := filepath.Join(p.CommonDir, "info", "exclude")
	content, _ := os.ReadFile(name) // it may be missing; appending reports anything worse
	lines := strings.Split(string(content), "\n")
	missing := slices.DeleteFunc(slices.Clone(patterns), func(pattern string) bool { return slices.Contains(lines, pattern) })
	if len(missing) == 0 {
		return nil
	}
	if lines[len(lines)-1] != "" {
		missing = slices.Insert(missing, 0, "")
	}
	return write(name, strings.Join(missing, "\n")+"\n", os.O_APPEND)
}

func write(name, content string, flags int) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(name, os.O_WRONLY|os.O_CREATE|flags, 0o666)
	if err != nil {
		return err
	}
	_, err = file.WriteString(content)
	return errors.Join(err, file.Close())
}
