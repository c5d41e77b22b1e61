package shell

import (
	"path"
	"strings"

	"sdj/hooks/shell/argv"
)

const (
	// All that is below a system tree is the system's; of the other top directories, only they themselves.
	systemTrees argv.Set = "bin boot dev etc lib lib32 lib64 proc run sbin sys usr var System Library"
	systemTops  argv.Set = systemTrees + " home root opt srv mnt media tmp snap nix Users Applications Volumes private"
)

// checkDelete holds the target of a recursive delete against rm-root and rm-outside.
func (f frame) checkDelete(full string, throughLink bool) {
	switch {
	case f.container:
		f.reportIf(path.IsAbs(full) && isSystemTop(strings.TrimSuffix(starred(full), "/*")) && !within(full, "/tmp"), ruleRmRoot)
	case strings.Contains(full, freshName):
	case !path.IsAbs(full):
		f.reportUnknownTarget()
	case throughLink:
		f.checkDeleteAt(f.withoutLinks(full), full)
	default:
		f.checkDeleteAt(path.Join(f.withoutLinks(path.Dir(full)), path.Base(full)), full)
	}
}

// checkDeleteAt judges by the place that a path leads to, however it is spelt.
func (f frame) checkDeleteAt(target, spelt string) {
	project := f.withoutLinks(f.ctx.Project)
	switch {
	case below(target, project):
		f.checkDeleteInProject(strings.TrimPrefix(target[len(project):], "/"))
	case f.isTemporary(target) && !covers(starred(target), project):
	case isSystem(starred(spelt)) && !within(spelt, f.ctx.Home):
		f.report(ruleRmRoot)
	default:
		f.report(ruleRmOutside)
	}
}

func (f frame) checkDeleteInProject(relative string) {
	if strings.Trim(relative, unknown+download+"/") == "" {
		f.reportUnknownTarget()
		return
	}
	first, rest, _ := strings.Cut(starred(relative), "/")
	f.reportIf(nameMatches(first, ".git") && (rest == "" || argv.Set("* objects objects/* refs refs/* refs/heads").Has(rest)), ruleRmOutside)
}

func isSystemTop(pattern string) bool {
	name := strings.TrimPrefix(pattern, "/")
	return name == "" || systemTops.Has(name) || isGlob(name) && !strings.Contains(name, "/")
}

func isSystem(pattern string) bool {
	top, _, _ := strings.Cut(pattern[1:], "/")
	return isSystemTop(strings.TrimSuffix(pattern, "/*")) || systemTrees.Has(top)
}
