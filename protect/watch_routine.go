package protect

import (
	"slices"
	"strings"

	"sdj/gitcore"
)

// significant leaves out what everyday Git use and editors write by themselves.
func (w *Watch) significant(config gitcore.Config) gitcore.Config {
	return slices.DeleteFunc(slices.Clone(config), w.isRoutine)
}

func (w *Watch) isRoutine(entry gitcore.ConfigEntry) bool {
	section, subsection, name := splitKey(entry.Key)
	switch {
	case section == "lfs" && subsection == "":
		return name == "repositoryformatversion"
	case section == "lfs":
		return name == "access" || name == "locksverify"
	case section != "branch" || subsection == "":
		return false
	case isDisplayMetadata(name):
		return true
	case slices.Contains(w.opts.Targets, subsection): // only what `git push -u` writes
		return name == "remote" && w.isRemote(entry.Value) || name == "merge" && entry.Value == gitcore.BranchRef(subsection)
	}
	return !strings.HasPrefix(subsection, "sdj/")
}

func isDisplayMetadata(name string) bool {
	return name == "description" || slices.ContainsFunc([]string{"vscode-", "gk-", "github-pr-", "gh-merge-base"},
		func(prefix string) bool { return strings.HasPrefix(name, prefix) })
}

// isRemote asks the baseline, so that a remote added since does not vouch for itself.
func (w *Watch) isRemote(name string) bool {
	return slices.ContainsFunc(w.configs, func(f *configFile) bool { return f.original.entries.Get("remote."+name+".url") != "" })
}

// splitKey allows for dots in the subsection.
func splitKey(key string) (section, subsection, name string) {
	section, name, _ = strings.Cut(key, ".")
	if dot := strings.LastIndexByte(name, '.'); dot >= 0 {
		return section, name[:dot], name[dot+1:]
	}
	return section, "", name
}
