package hooks

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"sdj/gitcore"
)

const (
	maxLinks = 40   // as Linux
	maxPath  = 4096 // likewise
)

// edit is one file or directory that a tool call changes.
type edit struct {
	path    string // absolute; not cleaned, since .. after a symbolic link leads elsewhere
	removes bool   // it goes away, with all that is below it
	part    string // the shell command that does it; empty for a file tool

	// Set by locate: where the change may take effect. The system reads .. after
	// following links, and some tools before.
	targets []string
	names   []string // the targets and the path as it was spelt, all folded
}

func (e *edit) locate() {
	follow := resolve
	if e.removes { // of a link, only the link goes
		follow = func(path string) string {
			dir, name := filepath.Split(path)
			return filepath.Join(resolve(dir), name)
		}
	}
	e.targets = []string{follow(e.path)}
	if clean := filepath.Clean(e.path); clean != e.path {
		e.targets = slices.Compact(append(e.targets, follow(clean)))
	}
	e.names = foldAll(append(slices.Clip(e.targets), filepath.Clean(e.path))...)
}

func from(dir, name string) string {
	switch {
	case name == "":
		return dir
	case filepath.IsAbs(name):
		return name
	}
	return dir + "/" + name
}

func expandHome(name string) string {
	if rest, ok := strings.CutPrefix(name, "~/"); ok {
		return os.Getenv("HOME") + "/" + rest
	}
	return name
}

// resolve follows symbolic links as a write would. filepath.EvalSymlinks stops
// at a link whose target does not exist yet, which a write creates.
func resolve(path string) string {
	done, links := "/", 0
	var missing []string // below done, where there can be no link
	for path != "" && len(done) < maxPath {
		var name string
		switch name, path, _ = strings.Cut(path, "/"); {
		case name == "" || name == ".":
		case len(missing) > 0 && name == "..":
			missing = missing[:len(missing)-1]
		case len(missing) > 0:
			missing = append(missing, name)
		default:
			next := filepath.Join(done, name)
			switch target, err := os.Readlink(next); {
			case err == nil && links < maxLinks:
				links, path, done = links+1, from(done, target)+"/"+path, "/"
			case errors.Is(err, syscall.EINVAL): // it is there, and no link
				done = next
			default:
				missing = append(missing, name)
			}
		}
	}
	return filepath.Join(done, strings.Join(missing, "/"), path)
}

// checkoutAround starts its search where the path ceases to exist, so that a long new path costs nothing.
func checkoutAround(path string) gitcore.Location {
	dir := "/"
	for name := range strings.SplitSeq(path, "/") {
		if dir = filepath.Join(dir, name); !gitcore.Exists(dir) {
			break
		}
	}
	return gitcore.Discover(dir)
}

// below makes path relative to dir, if it is dir or lies below it.
func below(dir, path string) (string, bool) {
	if path == dir {
		return ".", true
	}
	return strings.CutPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

// fold equates the spellings that a case-insensitive file system does.
func fold(name string) string { return strings.ToLower(strings.ToUpper(name)) }

func foldAll(names ...string) []string {
	folded := make([]string, len(names))
	for i, name := range names {
		folded[i] = fold(name)
	}
	return slices.Compact(folded)
}
