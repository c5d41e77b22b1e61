package gitcore

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// Operation names the merge, rebase, bisect or the like that is under way on a
// branch in this checkout, or returns "". A branch under rebase or bisect looks
// as if it were not checked out, yet an --abort would put it back.
func (c Checkout) Operation(branch string) (string, error) {
	for _, sign := range [][2]string{
		{"rebase-merge/head-name", "rebase"}, {"rebase-apply/head-name", "rebase"},
		{"rebase-merge/update-refs", "rebase"}, {"BISECT_START", "bisect"},
	} {
		data, _ := os.ReadFile(filepath.Join(c.GitDir, sign[0]))
		for line := range strings.Lines(string(data)) {
			if name := strings.TrimSpace(line); name == branch || name == BranchRef(branch) {
				return sign[1], nil
			}
		}
	}
	inTable := c.rootRefsInTable()
	for _, sign := range [][2]string{
		{"MERGE_HEAD", "merge"}, {"CHERRY_PICK_HEAD", "cherry-pick"}, {"REVERT_HEAD", "revert"},
		{"sequencer", "cherry-pick or revert"}, {"rebase-apply", "git am"},
	} {
		if Exists(filepath.Join(c.GitDir, sign[0])) || slices.Contains(inTable, sign[0]) {
			if current, err := c.Branch(); err != nil || current == branch {
				return sign[1], err
			}
		}
	}
	return "", nil
}
