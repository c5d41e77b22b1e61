package runner

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"sdj/cmd/internal/agent"
	"sdj/cmd/internal/config"
	"sdj/gitcore"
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
	common  []string // all that every process may write
	scratch confine.Scratch
}

// guarded is a directory that no entry may open up.
type guarded struct {
	what, path string
	partsToo   bool // not even a directory inside it
}

// newSandbox checks the settings and changes nothing. With mode off it returns nil.
func newSandbox(repo *gitcore.Repo, settings config.Sandbox) (*sandbox, error) {
	if settings.Mode == config.SandboxOff {
		return nil, nil
	}
	if settings.Mode == config.SandboxRequire {
		if err := confine.Available(); err != nil {
			return nil, gitcore.Refuse("SEC-001", "%s requires a sandbox, and %v; set `sandbox: {mode: auto}` to run unconfined", config.DefaultsFile, err)
		}
	}
	s := &sandbox{repo: repo, home: os.Getenv("HOME")}
	s.guard("the repository's Git directory", repo.CommonDir, true)
	s.guard("your checkout", repo.Root, true)
	s.guard("the tasks' worktrees", worktree.Home(repo), true)
	s.guard("all of your home directory", s.home, false)
	checkouts, err := repo.Worktrees()
	if err != nil {
		return nil, err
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
func (r *Runner) openSandbox() (err error) {
	s := r.sandbox
	if s == nil {
		return nil
	}
	if err := confine.Available(); err != nil {
		r.notice("SEC-001: agents and checks run unconfined, because %v; `sandbox: {mode: require}` refuses that, and `off` hides this notice", err)
		r.sandbox = nil
		return nil
	}
	create(s.listed)
	s.common = slices.Concat(s.listed, s.harmless(systemTemp()...), s.caches())
	// Git LFS passes a file through here even to answer `git status`.
	if lfs := filepath.Join(confine.RealPath(s.repo.CommonDir), "lfs"); gitcore.Exists(lfs) {
		s.common = append(s.common, create([]string{filepath.Join(lfs, "tmp")})...)
	}
	for _, parent := range s.tempParents() {
		if s.scratch, err = confine.OpenScratch(parent); err == nil {
			break
		}
	}
	return err
}

func systemTemp() []string {
	dirs := []string{os.TempDir(), "/tmp", "/var/tmp", "/dev/shm"}
	if temp := filepath.Clean(os.TempDir()); runtime.GOOS == "darwin" && filepath.Base(temp) == "T" {
		dirs = append(dirs, filepath.Join(temp, "../C")) // compilers' caches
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
	if r.sandbox == nil {
		return agent.Needs{}
	}
	return agent.NeedsOf(p.provider, r.sandbox.home, time.Now().Add(r.Config.Timeout.Duration))
}

// enclose confines a command, and gives it a temporary directory until release.
func (s *sandbox) enclose(p process, needs agent.Needs, command *confine.Command) (release func(), err error) {
	if s == nil || needs.OwnSandbox {
		return func() {}, nil
	}
	temp, err := s.scratch.New()
	if err != nil {
		return nil, err
	}
	dir := confine.RealPath(p.site.Dir)
	command.Sandbox = &confine.Sandbox{
		Writable: slices.Concat([]string{dir, temp.Name()}, s.common, create(s.harmless(needs.Dirs...))),
		Locks:    s.harmless(needs.Locks...),
	}
	if p.site.Shadow != "" {
		command.Sandbox.Writable = append(command.Sandbox.Writable, confine.RealPath(p.site.Shadow))
	}
	if p.site.Dir == s.repo.Root { // --in-place
		command.Sandbox.Except = []string{filepath.Join(dir, ".git")}
	}
	for _, name := range append([]string{"TMPDIR", "TMP", "TEMP"}, needs.TempVariables...) {
		command.Env = append(command.Env, name+"="+temp.Name())
	}
	if err := keepPath(needs.ShellSetup, temp.Name(), command); err != nil {
		confine.Discard(temp)
		return nil, err
	}
	command.Hold = append(slices.Clip(command.Hold), temp)
	return func() { confine.Discard(temp) }, nil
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
