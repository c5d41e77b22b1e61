package agent

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/tidwall/gjson"
)

// Needs is what an agent CLI's own process requires of the sandbox (SEC-001).
type Needs struct {
	// Dirs hold its bookkeeping, and are created.
	Dirs []string
	// Compared is what the CLI later runs or obeys inside Dirs: settings, hooks,
	// plugins. Meaning reduces such a file to the part that must not change.
	Compared []string
	Meaning  func(name string, content []byte) string
	// Locks are directories in which it makes empty directories, as locks. They are created.
	Locks []string
	// TempVariables name its temporary directory, beside TMPDIR.
	TempVariables []string
	// ShellSetup is a variable that names a script to run before each of its shell commands.
	ShellSetup string
}

// NeedsOf is empty for a provider that is not built in.
func NeedsOf(provider, home string, until time.Time) Needs {
	if p, found := builtin(provider); found {
		return p.needs(home, until)
	}
	return Needs{}
}

// within joins a directory with each of some names.
func within(dir, names string) (paths []string) {
	for name := range strings.FieldsSeq(names) {
		paths = append(paths, filepath.Join(dir, name))
	}
	return paths
}

// scriptsIn lists the scripts that people keep beside their settings, for hooks and status lines.
func scriptsIn(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // a fresh home has none
	for _, entry := range entries {
		if slices.Contains([]string{".sh", ".js", ".mjs", ".ts", ".py"}, filepath.Ext(entry.Name())) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}

// jsonWithout reduces a settings file to its keys other than the routine ones, in any order or layout.
func jsonWithout(content []byte, routine string) string {
	if !gjson.ValidBytes(content) { // comments, perhaps
		return string(content)
	}
	var kept []string
	for key, value := range gjson.ParseBytes(content).ForEach {
		if !slices.Contains(strings.Fields(routine), key.Str) {
			kept = append(kept, key.Raw+value.Get("@ugly").Raw)
		}
	}
	slices.Sort(kept)
	return strings.Join(kept, "\n")
}
