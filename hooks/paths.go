package hooks

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"sdj/gitcore"
	"sdj/protect"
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
}

// names is the targets, and the path as it was spelt.
func (e *edit) names() []string {
	return slices.Compact(append(slices.Clip(e.targets), filepath.Clean(e.path)))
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
	for path != "" && len(done) < maxPath {
		var name string
		name, path, _ = strings.Cut(path, "/")
		next := filepath.Join(done, name)
		if target, err := os.Readlink(next); err == nil && links < maxLinks {
			links, path, next = links+1, from(done, target)+"/"+path, "/"
		}
		done = next
	}
	return filepath.Join(done, path)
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

// zone is the files that one glob names.
type zone struct {
	base, resolved string // the glob's fixed start, as spelt and with its links followed
	rest           string // empty: base and all below it
}

func globZones(root string, globs ...string) (zones []zone) {
	for _, glob := range globs {
		base, rest := glob, ""
		if strings.ContainsAny(glob, "*?[{") {
			base, rest = doublestar.SplitPattern(glob)
		}
		z := fileZone(filepath.Join(root, base))
		z.rest = rest
		zones = append(zones, z)
	}
	return zones
}

func fileZone(path string) zone { return zone{base: path, resolved: resolve(path)} }

func (z zone) touchedBy(e edit) bool {
	for _, name := range e.names() {
		for _, base := range []string{z.base, z.resolved} {
			inner, inside := below(fold(base), fold(name))
			if inside && (z.rest == "" || protect.Outside([]string{fold(z.rest)}, []string{inner}) == nil) {
				return true
			}
			// Removing a directory above takes the zone with it.
			if _, above := below(fold(name), fold(base)); above && e.removes && z.holdsFiles() {
				return true
			}
		}
	}
	return false
}

func (z zone) holdsFiles() bool {
	if z.rest == "" || z.rest == "**" {
		return gitcore.Exists(z.base)
	}
	matches, _ := doublestar.Glob(os.DirFS(z.base), z.rest, doublestar.WithNoFollow()) // the glob was checked when it was read
	return len(matches) > 0
}

func touches(e edit, zones ...zone) bool {
	return slices.ContainsFunc(zones, func(z zone) bool { return z.touchedBy(e) })
}
