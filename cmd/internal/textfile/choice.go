package textfile

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"
)

// OneOf returns the choice that text spells, in any letter case.
func OneOf[T ~string](text string, choices ...T) (T, error) {
	for _, choice := range choices {
		if strings.EqualFold(strings.TrimSpace(text), string(choice)) {
			return choice, nil
		}
	}
	names := make([]string, len(choices))
	for i, choice := range choices {
		names[i] = string(choice)
	}
	return "", fmt.Errorf("unknown value %.60q; use one of %s", text, strings.Join(names, ", "))
}

// Nearest returns the known word that is most like word. known is not empty.
func Nearest(word string, known []string) string {
	word = fmt.Sprintf("%.60s", strings.ToLower(word))
	distance := func(candidate string) int {
		edits := levenshtein.ComputeDistance(word, candidate)
		// A part of a long name, such as "repairs", is many edits from the whole.
		if len(word) > 3 && strings.Contains(candidate, word) {
			return min(edits, 2)
		}
		return edits
	}
	return slices.MinFunc(known, func(a, b string) int { return cmp.Compare(distance(a), distance(b)) })
}
