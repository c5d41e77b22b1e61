package hooks

import (
	"os"
	"path/filepath"
	"strings"

	"sdj/gitcore"
)

// maxSearchedDirs is well above the 50 that gemini searches, which leaves out ignored ones.
const maxSearchedDirs = 1000

// readingsOf lists the files that a file tool may take a name for. gemini
// drops a leading @, and looks elsewhere for a file to change that is missing.
func (c *call) readingsOf(name string) []string {
	paths := []string{from(c.cwd, expandHome(name))}
	if c.cli != gemini || filepath.IsAbs(name) || gitcore.Exists(paths[0]) {
		return paths
	}
	if rest, found := strings.CutPrefix(name, "@"); found {
		name = strings.TrimLeft(rest, "/")
		paths = append(paths, from(c.cwd, name))
	}
	if c.input.Get("old_string").Str != "" && !gitcore.Exists(from(c.cwd, name)) {
		paths = append(paths, filesEndingIn(name, c.cwd)...)
	}
	return paths
}

// filesEndingIn searches the shallowest directories first, as gemini does.
func filesEndingIn(name, root string) (found []string) {
	dirs := []string{root}
	for i := 0; i < min(len(dirs), maxSearchedDirs); i++ {
		entries, _ := os.ReadDir(dirs[i]) // nor could gemini read it
		for _, entry := range entries {
			switch path := filepath.Join(dirs[i], entry.Name()); {
			case entry.IsDir() && entry.Name() != ".git" && entry.Name() != "node_modules":
				dirs = append(dirs, path)
			case entry.Name() == filepath.Base(name) && strings.HasSuffix(path, name):
				found = append(found, path)
			}
		}
	}
	return found
}
