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

// zone is the files that one glob names.
type zone struct {
	base  string   // the glob's fixed start
	bases []string // base as spelt and with its links followed, both folded
	rest  string   // empty: base and all below it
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

func fileZone(path string) zone { return zone{base: path, bases: foldAll(path, resolve(path))} }

func (z zone) touchedBy(e edit) bool {
	for _, name := range e.names {
		for _, base := range z.bases {
			inner, inside := below(base, name)
			if inside && (z.rest == "" || protect.Outside([]string{fold(z.rest)}, []string{inner}) == nil) {
				return true
			}
			// Removing a directory above takes the zone with it.
			if _, above := below(name, base); above && e.removes && z.holdsFiles() {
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
