package protect

import (
	"path"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"
)

const globMeta = `*?[]{}\`

// Outside returns the changed paths that none of a task's globs covers. A plain
// name, or a glob that ends in a slash, covers everything below it. No globs
// cover everything.
func Outside(globs, changed []string) []string {
	if len(globs) == 0 {
		return nil
	}
	patterns := expandGlobs(globs)
	var outside []string
	for _, name := range changed {
		if !matchesAny(patterns, name) {
			outside = append(outside, name)
		}
	}
	return outside
}

// Overlap reports whether some path might be covered by both lists (SEL-001).
// In doubt it says yes. An empty list declares nothing and overlaps nothing.
func Overlap(a, b []string) bool {
	others := expandGlobs(b)
	for _, one := range expandGlobs(a) {
		for _, other := range others {
			if segmentsOverlap(segments(one), segments(other)) {
				return true
			}
		}
	}
	return false
}

// expandGlobs turns globs as people write them into doublestar patterns.
func expandGlobs(globs []string) []string {
	var patterns []string
	for _, glob := range globs {
		clean := path.Clean("/" + glob)[1:]
		switch {
		case clean == "":
			patterns = append(patterns, "**")
		case strings.HasSuffix(glob, "/") || !strings.ContainsAny(clean, globMeta):
			patterns = append(patterns, clean+"/**")
		default:
			patterns = append(patterns, clean)
		}
		// Web frameworks name directories like app/[id], which is also a glob.
		if strings.Contains(clean, "[") && !strings.Contains(clean, `\`) {
			literal := strings.NewReplacer("[", `\[`, "]", `\]`).Replace(clean)
			if !strings.ContainsAny(clean, "*?{") {
				literal += "/**"
			}
			patterns = append(patterns, literal)
		}
	}
	return patterns
}

func escapeGlob(name string) string {
	var escaped strings.Builder
	for _, c := range []byte(name) {
		if strings.IndexByte(globMeta, c) >= 0 {
			escaped.WriteByte('\\')
		}
		escaped.WriteByte(c)
	}
	return escaped.String()
}

func matchesAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return doublestar.MatchUnvalidated(pattern, name) })
}

// segments splits a pattern at its slashes. Braces around a slash widen the rest to "**".
func segments(pattern string) []string {
	parts := strings.Split(pattern, "/")
	if i := slices.IndexFunc(parts, func(part string) bool { return !doublestar.ValidatePattern(part) }); i >= 0 {
		return append(parts[:i], "**")
	}
	return parts
}

// segmentsOverlap fills a table: reached[i][j] says that one path can match both a[:i] and b[:j].
func segmentsOverlap(a, b []string) bool {
	reached := make([][]bool, len(a)+2)
	for i := range reached {
		reached[i] = make([]bool, len(b)+2)
	}
	reached[0][0] = true
	for i := range len(a) + 1 {
		for j := range len(b) + 1 {
			switch {
			case !reached[i][j]:
			case i < len(a) && a[i] == "**", j < len(b) && b[j] == "**":
				reached[i+1][j], reached[i][j+1] = true, true
			case i < len(a) && j < len(b) && namesOverlap(a[i], b[j]):
				reached[i+1][j+1] = true
			}
		}
	}
	return reached[len(a)][len(b)]
}

// namesOverlap tells two wildcard names apart only by their literal ends.
func namesOverlap(a, b string) bool {
	if !strings.ContainsAny(a, globMeta) {
		return doublestar.MatchUnvalidated(b, a)
	}
	if !strings.ContainsAny(b, globMeta) {
		return doublestar.MatchUnvalidated(a, b)
	}
	headA, headB := a[:strings.IndexAny(a, globMeta)], b[:strings.IndexAny(b, globMeta)]
	tailA, tailB := a[strings.LastIndexAny(a, globMeta)+1:], b[strings.LastIndexAny(b, globMeta)+1:]
	return (strings.HasPrefix(headA, headB) || strings.HasPrefix(headB, headA)) &&
		(strings.HasSuffix(tailA, tailB) || strings.HasSuffix(tailB, tailA))
}
