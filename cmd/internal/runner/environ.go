package runner

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"sdj/gitcore"
	"sdj/hooks"
	"sdj/hooks/install"
	"sdj/protect"
	"sdj/protect/confine"
)

// childEnviron is what every agent and command starts from (GIT-004, HOOK-002, HOOK-003).
func childEnviron(checkout string, gate hooks.SpecGate) []string {
	environ := slices.DeleteFunc(gitcore.ScrubEnv(os.Environ()), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "OLDPWD" || name == gate.EnvName || name == "SDJ_ARCHITECT_CONTEXT"
	})
	self, _ := os.Executable() // without it the hook fails, which denies
	environ = append(environ, "SDJ_CHECKOUT="+checkout, install.RunVariable+"="+self)
	if _, err := confine.LookPath("git-sdj"); err != nil && filepath.Base(self) == "git-sdj" {
		// The repository's own hooks call `git sdj`.
		environ = append(environ, "PATH="+os.Getenv("PATH")+string(filepath.ListSeparator)+filepath.Dir(self))
	}
	return lastWins(environ)
}

// gateEnv opens the spec gate to a task whose paths name the spec path (HOOK-003).
// A wide glob such as ** covers it, but does not name it.
func gateEnv(gate hooks.SpecGate, paths []string) []string {
	for _, spec := range gate.Paths {
		specDir, _ := doublestar.SplitPattern(spec)
		for _, glob := range paths {
			inside := specDir != "." && confine.Contains(specDir, filepath.Clean(glob)) && protect.Overlap([]string{glob}, []string{spec})
			if inside || protect.Outside([]string{spec}, []string{filepath.Clean(glob)}) == nil {
				return []string{gate.EnvName + "=" + cmp.Or(gate.EnvValue, "1")}
			}
		}
	}
	return nil
}
