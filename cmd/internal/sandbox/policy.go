// Package sandbox decides where agents, checks and hooks may write; protect/confine enforces it.
package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"sync"

	"sdj/cmd/internal/config"
	"sdj/gitcore"
	"sdj/protect"
	"sdj/protect/confine"
	"sdj/worktree"
)

// maxTempParent leaves room for socket names, whose whole path has about 100 bytes.
const maxTempParent = 40

// Policy decides where the processes of a run may write (SEC-001).
type Policy struct {
	repo    *gitcore.Repo
	home    string
	guarded []guarded
	listed  []string // sandbox.writable
	// off means that we confine nothing. A CLI with its own sandbox still needs the rest.
	off     bool
	common  func() []string // all that every process may write
	scratch func() (confine.Scratch, error)
}

// guarded is a directory that no entry may open up.
type guarded struct {
	what, path string
	partsToo   bool // not even a directory inside it
}

// New checks the settings and changes nothing.
func New(repo *gitcore.Repo, settings config.Sandbox) (*Policy, error) {
	if settings.Mode == config.SandboxRequire {
		if err := confine.Available(); err != nil {
			return nil, gitcore.Refuse("SEC-001", "%s requires a sandbox, and %v; set `sandbox: {mode: auto}` to run unconfined", config.DefaultsFile, err)
		}
	}
	s := &Policy{repo: repo, home: os.Getenv("HOME"), off: settings.Mode == config.SandboxOff}
	s.common, s.scratch = sync.OnceValue(s.openCommon), sync.OnceValues(s.openScratch)
	s.guard("the repository's Git directory", repo.CommonDir, true)
	s.guard("your checkout", repo.Root, true)
	s.guard("the tasks' worktrees", worktree.Home(repo), true)
	s.guard("all of your home directory", s.home, false)
	checkouts, err := repo.Worktrees()
	if err != nil {
		return s, err
	}
	for _, checkout := range checkouts {
		s.guard("another worktree", checkout.Dir, true)
	}
	for _, entry := range settings.Writable {
		path, err := config.ExpandWritable(entry)
		if err != nil {
			return nil, err
		}
		path = confine.RealPath(path)
		if g := s.exposedBy(path); g != nil {
			return nil, gitcore.Invalid("SEC-001: %s: the sandbox.writable entry %q would let agents write %s (%s); name a directory apart from that",
				config.DefaultsFile, entry, g.what, g.path)
		}
		s.listed = append(s.listed, path)
	}
	return s, nil
}

func (s *Policy) guard(what, path string, partsToo bool) {
	if filepath.IsAbs(path) {
		s.guarded = append(s.guarded, guarded{what, confine.RealPath(path), partsToo})
	}
}

func (s *Policy) exposedBy(path string) *guarded {
	for _, g := range s.guarded {
		if confine.Contains(path, g.path) || g.partsToo && confine.Contains(g.path, path) {
			return &g
		}
	}
	return nil
}

// harmless resolves default entries, and leaves out those that expose something.
func (s *Policy) harmless(paths ...string) (kept []string) {
	for _, path := range paths {
		if filepath.IsAbs(path) {
			if path = confine.RealPath(path); s.exposedBy(path) == nil {
				kept = append(kept, path)
			}
		}
	}
	return kept
}

// Open readies the policy for a run. If the system has no sandbox, it gives confining up and tells notice.
func (s *Policy) Open(notice func(format string, args ...any)) error {
	if s.off {
		return nil
	}
	if err := confine.Available(); err != nil {
		notice("SEC-001: agents and checks run unconfined, because %v; `sandbox: {mode: require}` refuses that, and `off` hides this notice", err)
		s.off = true
		return nil
	}
	s.common()
	_, err := s.scratch()
	return err
}

func (s *Policy) openCommon() []string {
	common := slices.Concat(create(s.listed), s.harmless(protect.TempDirs()...), s.caches())
	// Git LFS passes a file through here even to answer `git status`.
	return append(common, s.lfs("tmp")...)
}

// lfs is a directory of Git LFS, or nothing in a repository without it.
func (s *Policy) lfs(name string) []string {
	if lfs := filepath.Join(confine.RealPath(s.repo.CommonDir), "lfs"); gitcore.Exists(lfs) {
		return create([]string{filepath.Join(lfs, name)})
	}
	return nil
}

func (s *Policy) openScratch() (scratch confine.Scratch, err error) {
	for _, parent := range s.tempParents() {
		if scratch, err = confine.OpenScratch(parent); err == nil {
			break
		}
	}
	return scratch, err
}

// NewTemp makes a private directory, for confine.Discard to remove.
func (s *Policy) NewTemp() (*os.File, error) {
	scratch, err := s.scratch()
	if err != nil {
		return nil, err
	}
	return scratch.New()
}

// CommonDirs is what a CLI with its own sandbox is told to allow.
func (s *Policy) CommonDirs() (dirs []string) {
	for _, path := range s.common() {
		// A link may have been planted since the paths were resolved.
		info, err := os.Stat(path)
		if err == nil && info.IsDir() && confine.RealPath(path) == path && !confine.Contains("/dev", path) && !slices.Contains(dirs, path) {
			dirs = append(dirs, path)
		}
	}
	return dirs
}

// tempParents lists where private temporary directories may go, the best first.
func (s *Policy) tempParents() []string {
	own, system := confine.RealPath(os.TempDir()), confine.RealPath("/tmp")
	switch {
	case s.harmless(filepath.Join(own, "sdj")) == nil:
		return []string{system}
	case len(own) > maxTempParent:
		return []string{system, own}
	}
	return []string{own, system}
}

func (s *Policy) caches() (paths []string) {
	programs := filepath.SplitList(os.Getenv("PATH"))
	for _, cache := range confine.Caches(s.home) {
		cache.Dirs = slices.DeleteFunc(cache.Dirs, func(dir string) bool { return slices.Contains(programs, dir) })
		dirs := s.harmless(cache.Dirs...)
		if slices.ContainsFunc(dirs, func(dir string) bool { return !gitcore.Exists(dir) }) && cache.Used(s.repo.Root) {
			create(dirs)
		}
		paths = slices.Concat(paths, dirs, s.harmless(cache.Files...))
	}
	return paths
}

// create makes directories beforehand, since a confined process cannot write their parents.
func create(dirs []string) []string {
	for _, dir := range dirs {
		_ = os.MkdirAll(dir, 0o700) // it may be a file; if it cannot be made, a tool that needs it says so
	}
	return dirs
}
