package sandbox

import (
	"os"
	"path/filepath"
	"slices"
	"time"

	"sdj/cmd/internal/agent"
	"sdj/protect/confine"
	"sdj/worktree"
)

// Process is what is to be confined.
type Process struct {
	Site  worktree.Site
	Needs agent.Needs
	Temp  *os.File // its private directory, if it has one already
	Own   bool     // it brings a sandbox of its own
}

// Needs is what a provider's CLI asks of the sandbox for a run of up to timeout.
func (s *Policy) Needs(provider string, timeout time.Duration) agent.Needs {
	if s.off {
		return agent.Needs{}
	}
	return agent.NeedsOf(provider, s.home, time.Now().Add(timeout))
}

// Enclose confines a command, and gives it a temporary directory until release.
func (s *Policy) Enclose(p Process, command *confine.Command) (release func(), err error) {
	temp, release := p.Temp, func() {}
	if s.off && !p.Own {
		return release, nil
	}
	if temp == nil {
		if temp, err = s.NewTemp(); err != nil {
			return nil, err
		}
		release = func() { confine.Discard(temp) }
	}
	if !p.Own {
		command.Sandbox = s.rules(p.Site, temp.Name(), p.Needs)
	}
	for _, name := range append([]string{"TMPDIR", "TMP", "TEMP"}, p.Needs.TempVariables...) {
		command.Env = append(command.Env, name+"="+temp.Name())
	}
	if err := keepPath(p.Needs.ShellSetup, temp.Name(), command); err != nil {
		release()
		return nil, err
	}
	command.Hold = append(slices.Clip(command.Hold), temp)
	return release, nil
}

func (s *Policy) rules(site worktree.Site, temp string, needs agent.Needs) *confine.Sandbox {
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
