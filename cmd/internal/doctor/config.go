package doctor

import (
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sdj/cmd/internal/agent"
	"sdj/cmd/internal/config"
	"sdj/cmd/internal/runner"
	"sdj/gitcore"
	"sdj/protect/confine"
	"sdj/worktree"
)

// configuration gathers the errors of which a run would show only the first.
func (e *exam) configuration() []Finding {
	errs := []error{e.membersErr, e.defaultsErr}
	if e.defaultsErr == nil {
		_, loadErr := config.Load(e.Root)
		_, protectErr := runner.ProtectedPaths(e.Repo, e.config)
		errs = append(errs, loadErr, e.config.CheckRunnable(), protectErr, e.validate())
		for _, m := range e.config.Members {
			errs = append(errs, e.validate(m))
		}
	}
	return append(orElse(failed(errs...), ok("a run would accept both files in .specdojo/")), e.idleSettings()...)
}

// idleSettings finds names that a run accepts, but that apply to nobody.
func (e *exam) idleSettings() (found []Finding) {
	const next = "correct the name, or remove the entry"
	for _, name := range slices.Sorted(maps.Keys(e.config.Providers)) {
		provider := e.config.Providers[name]
		if provider.CommandTemplate == nil && name != config.CustomProvider && !slices.Contains(agent.Builtins(), name) {
			found = append(found, warn(next, "%s: the provider %s is not built in and has no command_template", provider.At, name)...)
		}
		for _, nickname := range slices.Sorted(maps.Keys(provider.CommandParams.ByNickname)) {
			if _, known := e.config.Members.Find(nickname); !known && e.membersErr == nil {
				found = append(found, warn(next, "%s: by_nickname names %s, who is not a member", provider.At, nickname)...)
			}
		}
	}
	return found
}

// notify looks in the checkout, where that command runs.
func (e *exam) notify() []Finding {
	if len(e.config.Notify) == 0 {
		return nil
	}
	program, ownPath := programOf(e.config.Notify)
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		program = filepath.Join(e.Root, program)
	}
	if _, err := confine.LookPath(program); err != nil && !ownPath {
		return warn("install it, or correct "+config.DefaultsFile, "%s is not installed or not executable, so nobody would be told", program)
	}
	return ok("%s is there, and was not started", program)
}

func (e *exam) validate(members ...config.Member) error {
	part := *e.config
	part.Members = members
	return agent.Validate(&part)
}

func (e *exam) commands() (found []Finding) {
	if e.config.Verify != nil && len(e.config.Verify) == 0 {
		found = warn("name your tests under verify in "+config.DefaultsFile, "verify is empty, so work lands unchecked")
	}
	commands := slices.Concat(e.config.Setup, e.config.Verify)
	for i, command := range commands {
		found = append(found, e.findProgram(command, i > 0)...)
	}
	if len(commands) == 0 {
		return found
	}
	return orElse(found, ok("the programs of setup and verify are there"))
}

// findProgram looks where a worktree would. afterOthers says that an earlier command may make the program.
func (e *exam) findProgram(command config.Command, afterOthers bool) []Finding {
	program, ownPath := programOf(command)
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		return e.findScript(path.Clean(program), afterOthers)
	}
	if _, err := confine.LookPath(program); err != nil && !ownPath {
		return fail("install it, or correct "+config.DefaultsFile, "%s, which `%s` starts, is not installed or not executable", program, command)
	}
	return nil
}

// programOf looks past `env NAME=value`, and says whether that sets PATH.
func programOf(command config.Command) (program string, ownPath bool) {
	if command[0] == "env" {
		for _, word := range command[1:] {
			if strings.HasPrefix(word, "-") {
				break
			} else if !strings.Contains(word, "=") {
				return word, ownPath
			}
			ownPath = ownPath || strings.HasPrefix(word, "PATH=")
		}
	}
	return command[0], false
}

func (e *exam) findScript(name string, afterOthers bool) []Finding {
	tip := e.tip()
	if tip.ID == "" {
		return nil
	}
	if included, err := e.manager().Included(); err == nil && included(name) {
		return nil
	}
	files, err := e.Repo.DiffTrees("", tip.Tree)
	if err != nil {
		return failed(err)
	}
	i := slices.IndexFunc(files, func(file gitcore.Change) bool { return confine.Contains("/"+file.Path, "/"+name) })
	switch {
	case i >= 0 && files[i].New.Mode == gitcore.ModeFile:
		return fail("run `chmod +x "+name+"` and commit that", "%s is committed without its executable bit", name)
	case i >= 0: // perhaps behind a symlink or in a submodule
		return nil
	case afterOthers:
		return warn("`git sdj doctor --rehearse` shows whether an earlier command makes it", "%s is not committed on the target", name)
	}
	return fail("commit it, or name it in "+worktree.IncludeFile, "%s is not committed on the target, so worktrees lack it", name)
}

const expiryNotice = 7 * 24 * time.Hour

// exceptions only warns: the config check fails where a member depends on an expired one.
func (e *exam) exceptions() (found []Finding) {
	now := time.Now()
	for _, x := range e.config.Exceptions {
		next, day := "have "+x.ApprovedBy+" renew it, or remove it and what needs it", x.Expires.Format(time.DateOnly)
		subject := x.At.String() + ": the exception from " + x.Rule + " for " + x.Member
		switch {
		case x.Expires.IsZero(): // the config check reports it
		case e.config.Exception(x.Rule, x.Member, now) == nil:
			found = append(found, warn(next, "%s expired after %s", subject, day)...)
		case e.config.Exception(x.Rule, x.Member, now.Add(expiryNotice)) == nil:
			found = append(found, warn(next, "%s expires after %s", subject, day)...)
		default:
			found = append(found, ok("%s is in force", subject)...)
		}
	}
	return found
}
