package config

import (
	"os"
	"path/filepath"
	"strings"

	"sdj/gitcore"
)

// Sandbox says how strictly agents and commands are confined.
type Sandbox struct {
	Mode     SandboxMode `key:"mode"`
	Writable []string    `key:"writable"` // as written: see ExpandWritable
}

// ExpandWritable turns an entry of sandbox.writable into an absolute path.
func ExpandWritable(entry string) (string, error) {
	path, unset := entry, ""
	if path == "~" || strings.HasPrefix(path, "~/") {
		path = "${HOME}" + path[1:]
	}
	path = os.Expand(path, func(name string) string {
		value := os.Getenv(name)
		if value == "" {
			unset = name
		}
		return value
	})
	switch {
	case unset != "":
		return "", gitcore.Invalid("%s: the sandbox.writable entry %q uses $%s, which is not set; set it or remove the entry", DefaultsFile, entry, unset)
	case !filepath.IsAbs(path):
		return "", gitcore.Invalid("%s: the sandbox.writable entry %q is not an absolute path; start it with /, ~/ or a variable (the worktree is always writable)", DefaultsFile, entry)
	case strings.ContainsAny(entry, "*?"):
		return "", gitcore.Invalid("%s: the sandbox.writable entry %q is a pattern; name a directory, which covers all below it", DefaultsFile, entry)
	}
	return path, nil
}
