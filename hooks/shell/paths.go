package shell

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sdj/hooks/shell/argv"
)

const (
	obligationsFlag = ".obligations-pending"
	freshName       = "sdj-mktemp."

	// All that is below a system tree is the system's; of the other top directories, only they themselves.
	systemTrees argv.Set = "bin boot dev etc lib lib32 lib64 proc run sbin sys usr var System Library"
	systemTops  argv.Set = systemTrees + " home root opt srv mnt media tmp snap nix Users Applications Volumes private"
)

func isGlob(name string) bool { return strings.ContainsAny(name, "*?[") }

// within reports whether name is dir or lies below it.
func within(name, dir string) bool { return dir != "" && (name == dir || below(name, dir)) }

func below(name, dir string) bool {
	return dir != "" && name != dir && strings.HasPrefix(name, strings.TrimSuffix(dir, "/")+"/")
}

// nameMatches matches one path element as the shell does: only a dot matches a leading dot.
func nameMatches(pattern, name string) bool {
	if strings.HasPrefix(name, ".") && !strings.HasPrefix(pattern, ".") {
		return false
	}
	ok, _ := path.Match(strings.ReplaceAll(pattern, "[!", "[^"), name)
	return ok || pattern == name
}

// covers reports whether the pattern matches name or a directory above it.
func covers(pattern, name string) bool {
	patterns, names := strings.Split(strings.TrimSuffix(pattern, "/"), "/"), strings.Split(name, "/")
	return name != "" && len(patterns) <= len(names) && slices.EqualFunc(patterns, names[:len(patterns)], nameMatches)
}

func (f frame) changeAll(kind ChangeKind, names []string, recursive bool) {
	for _, name := range names {
		f.change(kind, name, recursive)
	}
}

// change records a change to a file and holds it against the rules about paths.
func (f frame) change(kind ChangeKind, name string, recursive bool) {
	if name == "" {
		return
	}
	full := f.abs(name)
	pattern := starred(full)
	if kind == Remove && recursive {
		f.checkDelete(full, strings.HasSuffix(name, "/"))
	}
	f.reportIf(kind == Write && isDevice(full), ruleDeviceWrite)
	f.reportIf(f.touchesFlag(pattern, kind != Write && recursive), ruleObligations)
	f.reportIf(strings.Contains(full+"/", "/.git/refs/sdj/"), ruleLedgerWrite)
	f.reportIf(kind != Write && strings.Contains(full+"/", "/.git/hooks/") && path.Ext(full) != ".sample", ruleSkipHooks)
	if f.container {
		return
	}
	f.reportIf(f.isGlobalGitConfig(full), ruleGlobalConfig)
	if path.IsAbs(full) && (!below(full, "/dev") || below(full, "/dev/shm")) {
		f.result.Changes = append(f.result.Changes, Change{kind, pattern, isGlob(pattern), recursive, f.part})
	}
}

func (f frame) touchesFlag(pattern string, withContents bool) bool {
	base := path.Base(pattern)
	if base == obligationsFlag || isGlob(base) && containsAny(base, "oblig", "pending") && nameMatches("."+strings.TrimPrefix(base, "."), obligationsFlag) {
		return true
	}
	flag := path.Join(f.ctx.Project, ".claude/hooks", obligationsFlag)
	return below(pattern, f.ctx.Project+"/.claude") && covers(pattern, flag) && (withContents || nameMatches(base, obligationsFlag)) ||
		withContents && pattern == f.ctx.Project+"/.claude"
}

func isDevice(full string) bool {
	rest, ok := strings.CutPrefix(full, "/dev/")
	first, _, _ := strings.Cut(rest, "/")
	return ok && !argv.Set("null zero stdin stdout stderr tty fd shm").Has(first)
}

func (f frame) isGlobalGitConfig(full string) bool {
	switch path.Base(full) {
	case ".gitconfig":
		return path.Dir(full) == f.ctx.Home || full == "/root/.gitconfig"
	case "gitconfig":
		return strings.HasSuffix(full, "/etc/gitconfig") && !within(full, f.ctx.Project) && !f.isTemporary(full)
	case "config":
		return full == f.ctx.Home+"/.config/git/config" || full == f.variable("XDG_CONFIG_HOME")+"/git/config" && !f.isTemporary(full)
	}
	return false
}

// isTemporary leaves out a home that itself lies in the temp directory.
func (f frame) isTemporary(full string) bool {
	return slices.ContainsFunc(f.ctx.TempDirs, func(dir string) bool {
		return below(full, dir) && (!below(f.ctx.Home, dir) || !within(full, f.ctx.Home))
	})
}

// checkDelete holds the target of a recursive delete against rm-root and rm-outside.
func (f frame) checkDelete(full string, throughLink bool) {
	pattern, project := starred(full), f.ctx.Project
	switch {
	case f.container:
		f.reportIf(path.IsAbs(full) && isSystemTop(strings.TrimSuffix(pattern, "/*")) && !within(full, "/tmp"), ruleRmRoot)
	case strings.Contains(full, freshName):
	case !path.IsAbs(full):
		f.reportUnknownTarget()
	case below(full, project):
		f.checkDeleteInProject(full, throughLink)
	case f.isTemporary(full) && !covers(pattern, project):
	case isSystem(pattern) && !within(full, f.ctx.Home):
		f.report(ruleRmRoot)
	default:
		f.report(ruleRmOutside)
	}
}

func (f frame) checkDeleteInProject(full string, throughLink bool) {
	relative := strings.TrimPrefix(full[len(f.ctx.Project):], "/")
	first, rest, _ := strings.Cut(relative, "/")
	switch {
	case strings.Trim(relative, unknown+download+"/") == "":
		f.reportUnknownTarget()
	case nameMatches(starred(first), ".git") && (rest == "" || argv.Set("* objects objects/* refs refs/* refs/heads").Has(rest)):
		f.report(ruleRmOutside)
	case throughLink:
		f.reportIf(f.leadsOutside(full), ruleRmOutside)
	case rest != "":
		f.reportIf(f.leadsOutside(path.Dir(full)), ruleRmOutside)
	}
}

// leadsOutside reports whether a directory of the project is really a link out of it.
func (f frame) leadsOutside(dir string) bool {
	f.spend(diskCost)
	target, err := filepath.EvalSymlinks(dir)
	if err != nil || target == dir {
		return false
	}
	project, err := filepath.EvalSymlinks(f.ctx.Project)
	return err == nil && !within(target, project) && !f.isTemporary(target)
}

func isSystemTop(pattern string) bool {
	name := strings.TrimPrefix(pattern, "/")
	return name == "" || systemTops.Has(name) || isGlob(name) && !strings.Contains(name, "/")
}

func isSystem(pattern string) bool {
	top, _, _ := strings.Cut(pattern[1:], "/")
	return isSystemTop(strings.TrimSuffix(pattern, "/*")) || systemTrees.Has(top)
}
