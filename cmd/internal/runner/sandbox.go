package runner

import (
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"sdj/cmd/internal/agent"
	"sdj/cmd/internal/config"
	"sdj/gitcore"
	"sdj/protect"
	"sdj/protect/confine"
	"sdj/worktree"
)

// maxTempParent leaves room for socket names, whose whole path has about 100 bytes.
const maxTempParent = 40

// sandbox decides where the processes of a run may write (SEC-001).
type sandbox struct {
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

// newSandbox checks the settings and changes nothing.
func newSandbox(repo *gitcore.Repo, settings config.Sandbox) (*sandbox, error) {
	if settings.Mode == config.SandboxRequire {
		if err := confine.Available(); err != nil {
			return nil, gitcore.Refuse("SEC-001", "%s requires a sandbox, and %v; set `sandbox: {mode: auto}` to run unconfined", config.DefaultsFile, err)
		}
	}
	s := &sandbox{repo: repo, home: os.Getenv("HOME"), off: settings.Mode == config.SandboxOff}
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

func (s *sandbox) guard(what, path string, partsToo bool) {
	if filepath.IsAbs(path) {
		s.guarded = append(s.guarded, guarded{what, confine.RealPath(path), partsToo})
	}
}

func (s *sandbox) exposedBy(path string) *guarded {
	for _, g := range s.guarded {
		if confine.Contains(path, g.path) || g.partsToo && confine.Contains(g.path, path) {
			return &g
		}
	}
	return nil
}

// harmless resolves default entries, and leaves out those that expose something.
func (s *sandbox) harmless(paths ...string) (kept []string) {
	for _, path := range paths {
		if filepath.IsAbs(path) {
			if path = confine.RealPath(path); s.exposedBy(path) == nil {
				kept = append(kept, path)
			}
		}
	}
	return kept
}

// openSandbox readies the sandbox for a run, or gives it up if the system has none.
func (r *Runner) openSandbox() error {
	s := r.sandbox
	if s.off {
		return nil
	}
	if err := confine.Available(); err != nil {
		r.notice("SEC-001: agents and checks run unconfined, because %v; `sandbox: {mode: require}` refuses that, and `off` hides this notice", err)
		s.off = true
		return nil
	}
	s.common()
	_, err := s.scratch()
	return err
}

func (s *sandbox) openCommon() []string {
	common := slices.Concat(create(s.listed), s.harmless(protect.TempDirs()...), s.caches())
	// Git LFS passes a file through here even to answer `git status`.
	return append(common, s.lfs("tmp")...)
}

// lfs is a directory of Git LFS, or nothing in a repository without it.
func (s *sandbox) lfs(name string) []string {
	if lfs := filepath.Join(confine.RealPath(s.repo.CommonDir), "lfs"); gitcore.Exists(lfs) {
		return create([]string{filepath.Join(lfs, name)})
	}
	return nil
}

func (s *sandbox) openScratch() (scratch confine.Scratch, err error) {
	for _, parent := range s.tempParents() {
		if scratch, err = confine.OpenScratch(parent); err == nil {
			break
		}
	}
	return scratch, err
}

// newTemp makes a private directory, for confine.Discard to remove.
func (s *sandbox) newTemp() (*os.File, error) {
	scratch, err := s.scratch()
	if err != nil {
		return nil, err
	}
	return scratch.New()
}

// commonDirs is what a CLI with its own sandbox is told to allow.
func (s *sandbox) commonDirs() (dirs []string) {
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
func (s *sandbox) tempParents() []string {
	own, system := confine.RealPath(os.TempDir()), confine.RealPath("/tmp")
	switch {
	case s.harmless(filepath.Join(own, "sdj")) == nil:
		return []string{system}
	case len(own) > maxTempParent:
		return []string{system, own}
	}
	return []string{own, system}
}

func (s *sandbox) caches() (paths []string) {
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

// needs is what a process's agent CLI, if it is one, asks of the sandbox.
func (r *Runner) needs(p process) agent.Needs {
	if r.sandbox.off || p.ownSandbox {
		return agent.Needs{}
	}
	return agent.NeedsOf(p.provider, r.sandbox.home, time.Now().Add(r.Config.Timeout.Duration))
}

// enclose confines a command, and gives it a temporary directory until release.
func (s *sandbox) enclose(p process, needs agent.Needs, command *confine.Command) (release func(), err error) {
	temp, release := p.temp, func() {}
	if s.off && !p.ownSandbox {
		return release, nil
	}
	if temp == nil {
		if temp, err = s.newTemp(); err != nil {
			return nil, err
		}
		release = func() { confine.Discard(temp) }
	}
	if !p.ownSandbox {
		command.Sandbox = s.rules(p.site, temp.Name(), needs)
	}
	for _, name := range append([]string{"TMPDIR", "TMP", "TEMP"}, needs.TempVariables...) {
		command.Env = append(command.Env, name+"="+temp.Name())
	}
	if err := keepPath(needs.ShellSetup, temp.Name(), command); err != nil {
		release()
		return nil, err
	}
	command.Hold = append(slices.Clip(command.Hold), temp)
	return release, nil
}

func (s *sandbox) rules(site worktree.Site, temp string, needs agent.Needs) *confine.Sandbox {
	dir := confine.RealPath(site.Dir)
	rules := &confine.Sandbox{
		Writable: slices.Concat([]string{dir, temp}, s.common(), create(s.harmless(needs.Dirs...))),
		Locks:    create(s.harmless(needs.Locks...)),
		Stores:   s.lfs("objects"), // `git diff` stores a changed LFS file
	}
	if site.Shadow != "" {
		rules.Writable = append(rules.Writable, confine.RealPath(site.Shadow))
	}
	if site.Dir == s.repo.Root { // --in-place
		rules.Except = []string{filepath.Join(dir, ".git")}
	}
	return rules
}

// keepPath serves a CLI that cannot save its snapshot of the shell. It starts
// login shells instead, and those reset PATH.
func keepPath(variable, temp string, command *confine.Command) error {
	if variable == "" {
		return nil
	}
	const script = `export PATH="$SDJ_PATH"; if [ -f "$SDJ_SHELL_SETUP" ]; then . "$SDJ_SHELL_SETUP"; fi` + "\n"
	name := filepath.Join(temp, "path.sh")
	command.Env = append(command.Env, "SDJ_PATH="+os.Getenv("PATH"), "SDJ_SHELL_SETUP="+os.Getenv(variable), variable+"="+name)
	return os.WriteFile(name, []byte(script), 0o600)
}
