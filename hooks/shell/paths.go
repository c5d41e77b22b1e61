package shell

import (
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"sdj/hooks/shell/argv"
)

const (
	obligationsFlag = ".obligations-pending"
	freshName       = "sdj-mktemp."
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

// effect is what happens to a path.
type effect int

const (
	written effect = iota // created, or its content or mode changed
	removed
	moved       // away, with all that is below it; the destination is written
	removedTree // with all that is below it
)

func removal(recursive bool) effect {
	if recursive {
		return removedTree
	}
	return removed
}

func (f frame) change(how effect, names ...string) {
	for _, name := range names {
		if name != "" {
			f.changePath(how, f.abs(name), strings.HasSuffix(name, "/") || strings.HasSuffix(name, "/."))
		}
	}
}

// changePath records a change and holds it against the rules about paths.
func (f frame) changePath(how effect, full string, throughLink bool) {
	pattern := starred(full)
	if how == removedTree {
		f.checkDelete(full, throughLink)
	}
	f.reportIf(how == written && isDevice(full), ruleDeviceWrite)
	f.reportIf(f.touchesFlag(pattern, how == moved || how == removedTree), ruleObligations)
	f.reportIf(strings.Contains(full+"/", "/.git/refs/sdj/"), ruleLedgerWrite)
	f.reportIf(how != written && strings.Contains(full+"/", "/.git/hooks/") && path.Ext(full) != ".sample", ruleSkipHooks)
	if f.container {
		return
	}
	f.reportIf(f.isGlobalGitConfig(full), ruleGlobalConfig)
	if path.IsAbs(full) && (!below(full, "/dev") || below(full, "/dev/shm")) {
		f.result.Changes = append(f.result.Changes, Change{pattern, isGlob(full) && known(full), how != written, f.part})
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

// isTemporary leaves out a home that itself lies in the temp directory.
func (f frame) isTemporary(full string) bool {
	holds := func(dir, home string) bool { return below(full, dir) && (!below(home, dir) || !within(full, home)) }
	return slices.ContainsFunc(f.ctx.TempDirs, func(dir string) bool {
		return holds(dir, f.ctx.Home) || holds(f.withoutLinks(dir), f.withoutLinks(f.ctx.Home))
	})
}

// diskCost is the work counted for a look at the file system.
const diskCost = 1024

func (f frame) stat(full string) (os.FileInfo, error) {
	f.spend(diskCost)
	return os.Stat(full)
}

// withoutLinks follows the symbolic links in as much of a path as exists.
func (f frame) withoutLinks(full string) string {
	target, done := f.links[full]
	if done || full == "" {
		return target
	}
	f.spend(diskCost + len(full))
	target, err := filepath.EvalSymlinks(full)
	if parent := path.Dir(full); err != nil && parent != full {
		target = path.Join(f.withoutLinks(parent), path.Base(full))
	}
	f.links[full] = target
	return target
}
