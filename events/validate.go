package events

import (
	"cmp"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/bmatcuk/doublestar/v4"

	"sdj/gitcore"
)

// Limits on what one task or event may hold.
const (
	maxIDLength   = 64
	maxTitleBytes = 4 << 10
	maxTextBytes  = 1 << 20
	maxWordBytes  = 4 << 10
	maxFileBytes  = 32 << 20
	maxNeeds      = 100_000
	maxListLength = 10_000
	maxPriority   = 1_000_000
	maxEstimate   = Duration(100_000 * time.Hour)
)

// CheckID reports why id cannot name a task. An id becomes part of a ref name
// and of a directory name, on any system that clones the repository.
func CheckID(id string) error { return checkName("task id", id) }

// CheckProject is CheckID for the name of a project.
func CheckProject(name string) error { return checkName("project name", name) }

func checkName(kind, name string) error {
	if flaw := nameFlaw(name); flaw != "" {
		return gitcore.Invalid("invalid %s %.80q: %s; use 1 to 64 letters, digits, '.', '_' or '-', such as fix-login", kind, name, flaw)
	}
	return nil
}

func nameFlaw(name string) string {
	switch {
	case name == "":
		return "it is empty"
	case strings.ContainsFunc(name, func(r rune) bool { return !isNameRune(r) }):
		return "it holds a character that is not allowed"
	case len(name) > maxIDLength:
		return "it is too long"
	case name[0] == '-' || name[0] == '.':
		return "it starts with '" + name[:1] + "'"
	case strings.Contains(name, ".."), strings.HasSuffix(name, "."), strings.HasSuffix(strings.ToLower(name), ".lock"):
		return "Git does not allow '..', or a final '.' or '.lock', in a branch name"
	case isDeviceName(name):
		return "Windows reserves that file name"
	}
	return ""
}

func isNameRune(r rune) bool {
	return 'a' <= r && r <= 'z' || 'A' <= r && r <= 'Z' || '0' <= r && r <= '9' || r == '.' || r == '_' || r == '-'
}

func isDeviceName(name string) bool {
	stem, _, _ := strings.Cut(strings.ToLower(name), ".")
	if len(stem) == 4 && (stem[:3] == "com" || stem[:3] == "lpt") {
		return '1' <= stem[3] && stem[3] <= '9'
	}
	return stem == "con" || stem == "prn" || stem == "aux" || stem == "nul"
}

// tidy returns the task as it is stored: defaults filled in, the title on one
// line, lists without repeats, and all free text passed through clean.
func (t Task) tidy(clean func(string) string) Task {
	t.Title = strings.Join(strings.Fields(clean(t.Title)), " ")
	t.Body = clean(t.Body)
	t.Needs = tidyList(t.Needs, clean)
	t.Paths = tidyList(t.Paths, func(glob string) string { return tidyGlob(clean(glob)) })
	t.Capabilities = tidyList(t.Capabilities, clean)
	t.Estimate = cmp.Or(t.Estimate, DefaultEstimate)
	t.Mode = cmp.Or(Mode(strings.ToLower(string(t.Mode))), ModeEdit)
	t.Proficiency = cmp.Or(Proficiency(strings.ToLower(string(t.Proficiency))), Normal)
	return t
}

func tidyList(items []string, clean func(string) string) []string {
	var kept []string
	seen := map[string]bool{}
	for _, item := range items {
		item = clean(strings.TrimSpace(item))
		if item != "" && !seen[item] {
			seen[item] = true
			kept = append(kept, item)
		}
	}
	return kept
}

// tidyGlob rewrites "./src/" as "src/**": as typed it would match no file.
func tidyGlob(glob string) string {
	if glob == "." {
		return "**"
	}
	if strings.HasSuffix(glob, "/") {
		glob += "**"
	}
	for strings.HasPrefix(glob, "./") {
		glob = glob[2:]
	}
	return glob
}

// check validates a definition by itself, without the tasks around it.
func (t Task) check() error {
	if err := CheckID(t.ID); err != nil {
		return err
	}
	if err := cmp.Or(t.checkSizes(), t.checkChoices(), checkEstimate(t.Estimate), checkGlobs(t.Paths)); err != nil {
		return gitcore.Invalid("task %s: %w", t.ID, err)
	}
	return nil
}

func (t Task) checkSizes() error {
	tooLong := func(word string) bool { return len(word) > maxWordBytes }
	switch {
	case t.Title == "":
		return gitcore.Invalid("the title is empty; say in a line what is to be done")
	case len(t.Title) > maxTitleBytes:
		return gitcore.Invalid("the title is longer than %d bytes; move the detail into the body", maxTitleBytes)
	case len(t.Body) > maxTextBytes:
		return gitcore.Invalid("the body is larger than 1 MiB; commit the text as a file and name that file in the body")
	case len(t.Needs) > maxNeeds:
		return gitcore.Invalid("it has more than %d needs; group them under milestones", maxNeeds)
	case len(t.Paths) > maxListLength || len(t.Capabilities) > maxListLength:
		return gitcore.Invalid("it has more than %d paths or capabilities; list fewer", maxListLength)
	case slices.ContainsFunc(t.Paths, tooLong) || slices.ContainsFunc(t.Capabilities, tooLong):
		return gitcore.Invalid("a path or capability is longer than %d bytes; shorten it", maxWordBytes)
	}
	return nil
}

func (t Task) checkChoices() error {
	switch {
	case t.Mode != ModeEdit && t.Mode != ModeReview:
		return gitcore.Invalid("unknown mode %.40q; use edit or review", t.Mode)
	case t.Proficiency.Rank() < 0:
		return gitcore.Invalid("unknown proficiency %.40q; use low, normal, high or expert", t.Proficiency)
	case t.Priority < 0 || t.Priority > maxPriority:
		return gitcore.Invalid("priority %d is out of range; use 0 (first) to %d", t.Priority, maxPriority)
	}
	return nil
}

func checkEstimate(d Duration) error {
	if d < Duration(time.Second) || d > maxEstimate {
		return gitcore.Invalid("the estimate %s is out of range; give one from 1s to %s", d, maxEstimate)
	}
	return nil
}

func checkGlobs(globs []string) error {
	for _, glob := range globs {
		switch {
		case path.IsAbs(glob), strings.HasPrefix(glob, "~/"), slices.Contains(strings.Split(glob, "/"), ".."):
			return gitcore.Invalid("path %q points outside the repository; give it from the repository's root, such as src/**", glob)
		case !doublestar.ValidatePattern(glob):
			return gitcore.Invalid("path %q is not a valid glob; close each [ and {, or escape it with \\", glob)
		}
	}
	return nil
}
