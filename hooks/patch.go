package hooks

import "strings"

// patchEdits reads the headers of an apply_patch text. Its reader allows space around them.
func patchEdits(patch, dir string) (edits []edit) {
	for line := range strings.Lines(patch) {
		header, found := strings.CutPrefix(strings.TrimSpace(line), "*** ")
		if !found || len(edits) > maxEdits {
			continue
		}
		switch action, name, _ := strings.Cut(header, ": "); action {
		case "Add File", "Update File", "Move to", "Delete File":
			edits = append(edits, edit{path: from(dir, strings.TrimSpace(name)), removes: action == "Delete File"})
		}
	}
	return edits
}
