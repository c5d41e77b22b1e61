package doctor

import (
	"strings"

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
