package doctor

import (
	"slices"
	"strings"

	"sdj/cmd/internal/config"
	"sdj/hooks/install"
	"sdj/protect/confine"
)

func (e *exam) guard() []Finding {
	installed := strings.Join(install.Installed(e.Root), ", ")
	if installed == "" {
		return ok("on in runs; `git sdj hooks install` adds it to conversations")
	}
	if _, err := confine.LookPath("git-sdj"); err != nil {
		return warn("put git-sdj on PATH", "the hooks of %s find no git-sdj, so they deny every tool call in a conversation", installed)
	}
	return ok("on in runs, and installed for %s", installed)
}

// guardFiles reports what the guard passes over, since it never stops for a faulty setting.
func (e *exam) guardFiles() (found []Finding) {
	settings := config.LoadGuard(e.Root)
	for _, problem := range slices.Concat(settings.Problems[settings.File], settings.Problems[settings.RulesFile]) {
		found = append(found, warn("", "%s", problem)...)
	}
	return found
}
