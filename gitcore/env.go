package gitcore

import (
	"slices"
	"strings"
)

// ScrubEnv returns environ without anything that ties a process to one
// repository: every name that `git rev-parse --local-env-vars` prints (GIT-004).
func ScrubEnv(environ []string) []string {
	return without(environ, func(name string) bool { return locatesRepository(name) || carriesConfig(name) })
}

// ownEnv is the environment of the git processes that we start. It keeps the
// user's `git -c` settings, which may hold their identity or safe.directory.
func ownEnv(environ []string) []string {
	return append(without(environ, locatesRepository),
		"LC_ALL=C", "GIT_OPTIONAL_LOCKS=0", "GIT_NO_REPLACE_OBJECTS=1", "GIT_LITERAL_PATHSPECS=0")
}

func without(environ []string, drop func(name string) bool) []string {
	return slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return drop(name)
	})
}

func locatesRepository(name string) bool {
	switch name {
	case "GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_COMMON_DIR", "GIT_CONFIG", "GIT_DIR", "GIT_GRAFT_FILE",
		"GIT_IMPLICIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_INTERNAL_SUPER_PREFIX", "GIT_NAMESPACE",
		"GIT_NO_REPLACE_OBJECTS", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX", "GIT_QUARANTINE_PATH",
		"GIT_REPLACE_REF_BASE", "GIT_SHALLOW_FILE", "GIT_WORK_TREE":
		return true
	}
	return false
}

func carriesConfig(name string) bool {
	return name == "GIT_CONFIG_PARAMETERS" || name == "GIT_CONFIG_COUNT" ||
		strings.HasPrefix(name, "GIT_CONFIG_KEY_") || strings.HasPrefix(name, "GIT_CONFIG_VALUE_")
}
