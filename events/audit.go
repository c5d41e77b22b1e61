package events

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"sdj/gitcore"
)

// Problem is a file of the ledger that is not as it was written, or never was valid.
type Problem struct {
	Path   string `json:"path"`
	Kind   string `json:"problem"` // changed, missing or malformed
	Detail string `json:"detail,omitempty"`
	Remedy string `json:"remedy"` // what a repair does: restore, void, remove or rewrite
	// Discarded names the versions that a repair gave up. They stay in history.
	Discarded []gitcore.OID `json:"discarded,omitempty"`

	original gitcore.Entry // restore
	mended   *taskFile     // rewrite
}

const (
	remedyRestore = "restore"
	remedyVoid    = "void"
	remedyRemove  = "remove"
	remedyRewrite = "rewrite"
)

func (p Problem) String() string {
	if p.Detail == "" {
		return p.Path + ": " + p.Kind
	}
	return p.Path + ": " + p.Kind + " (" + p.Detail + ")"
}

// DamageError is what every use of a damaged ledger returns.
type DamageError struct {
	Ref      string
	Problems []Problem
}

func (e *DamageError) Error() string {
	const shown = 20
	lines := []string{"STA-001: the ledger " + e.Ref + " is damaged:"}
	for _, problem := range e.Problems[:min(shown, len(e.Problems))] {
		lines = append(lines, "  "+problem.String())
	}
	if more := len(e.Problems) - shown; more > 0 {
		lines = append(lines, fmt.Sprintf("  and %d more, which `git sdj fsck` lists", more))
	}
	return strings.Join(append(lines, "a human can repair it with `git sdj fsck --repair --reason TEXT`"), "\n")
}

// audit compares a ledger with its own history.
type audit struct {
	store    *store
	current  map[string]gitcore.Entry
	replaced map[string][]gitcore.Entry // each path's earlier versions, oldest first
	repairs  []Repair
	problems map[string]Problem
}

// audit folds a ledger from nothing, taking each file as it was first written.
// The table is what the ledger would hold once the problems were repaired.
func (s *store) audit(head gitcore.Commit) (table, *audit, error) {
	a := &audit{store: s, current: map[string]gitcore.Entry{}, replaced: map[string][]gitcore.Entry{}, problems: map[string]Problem{}}
	var t table
	if head.ID == "" {
		return t, a, nil
	}
	if err := a.survey(head); err != nil {
		return t, nil, err
	}
	originals, err := a.originals()
	if err != nil {
		return t, nil, err
	}
	contents, err := s.contents(originals)
	if err != nil {
		return t, nil, err
	}
	a.noteRestorations(originals)
	for _, flaw := range t.fold(contents) {
		a.noteFlaw(flaw)
	}
	return t, a, nil
}

func (a *audit) survey(head gitcore.Commit) error {
	listing, err := a.store.repo.DiffTrees("", head.Tree)
	if err != nil {
		return err
	}
	for _, file := range listing {
		a.current[file.Path] = file.New
	}
	if err := a.checkFormat(); err != nil {
		return err
	}
	rewrites, err := a.store.repo.Rewrites("", head.ID)
	for _, rewrite := range rewrites {
		a.replaced[rewrite.Path] = append(a.replaced[rewrite.Path], rewrite.Old)
	}
	return err
}

func (a *audit) checkFormat() error {
	content, err := a.store.content(formatPath, a.current[formatPath])
	if err != nil {
		return err
	}
	version, _ := strconv.Atoi(strings.TrimSpace(string(content)))
	if version > formatVersion {
		return gitcore.Invalid("the ledger %s has format %d, and this git sdj reads format %d; upgrade git sdj", a.store.ref, version, formatVersion)
	}
	if version != formatVersion {
		a.problems[formatPath] = Problem{Path: formatPath, Kind: a.kind(formatPath, "malformed"), Remedy: remedyRewrite}
	}
	return nil
}

func (a *audit) kind(file, ifPresent string) string {
	if a.current[file].ID == "" {
		return "missing"
	}
	return ifPresent
}

// versions lists everything that a path has held, oldest first.
func (a *audit) versions(file string) []gitcore.Entry {
	if now, exists := a.current[file]; exists {
		return append(slices.Clip(a.replaced[file]), now)
	}
	return a.replaced[file]
}

// originals picks the version of each file that counts: the latest readable
// one of a definition, and of anything else the first that no repair discarded.
func (a *audit) originals() ([]gitcore.Change, error) {
	paths := slices.AppendSeq(slices.Collect(maps.Keys(a.current)), maps.Keys(a.replaced))
	slices.Sort(paths)
	paths = slices.Compact(paths)
	discarded, err := a.readRepairs(paths)
	if err != nil {
		return nil, err
	}
	var originals []gitcore.Change
	for _, file := range paths {
		original := a.current[file]
		switch at := locate(file); {
		case a.replaced[file] == nil || at.kind == formatFile:
		case at.kind == definitionFile:
			if original, err = a.latestDefinition(file, at.task); err != nil {
				return nil, err
			}
		default:
			kept := func(v gitcore.Entry) bool { return !slices.Contains(discarded[file], v.ID) }
			if i := slices.IndexFunc(a.replaced[file], kept); i >= 0 {
				original = a.replaced[file][i]
			}
		}
		if original.ID != "" {
			originals = append(originals, gitcore.Change{Path: file, New: original})
		}
	}
	return originals, nil
}

func (a *audit) readRepairs(paths []string) (discarded map[string][]gitcore.OID, err error) {
	var records []gitcore.Change
	for _, file := range paths {
		if strings.HasPrefix(file, "repairs/") {
			records = append(records, gitcore.Change{Path: file, New: a.versions(file)[0]})
		}
	}
	contents, err := a.store.contents(records)
	discarded = map[string][]gitcore.OID{}
	for _, record := range records {
		if repair, err := parseRepair(contents[record.Path]); err == nil {
			a.repairs = append(a.repairs, repair)
			for _, problem := range repair.Problems {
				discarded[problem.Path] = append(discarded[problem.Path], problem.Discarded...)
			}
		}
	}
	return discarded, err
}

func (a *audit) latestDefinition(file, id string) (gitcore.Entry, error) {
	for _, version := range slices.Backward(a.versions(file)) {
		content, err := a.store.content(file, version)
		if err != nil {
			return version, err
		}
		if _, err := parseDefinition(id, content); err == nil {
			return version, nil
		}
	}
	return a.current[file], nil
}

func (a *audit) noteRestorations(originals []gitcore.Change) {
	for _, original := range originals {
		if file := original.Path; original.New != a.current[file] {
			a.problems[file] = Problem{Path: file, Kind: a.kind(file, "changed"), Remedy: remedyRestore, original: original.New}
		}
	}
}

func (a *audit) noteFlaw(f flaw) {
	// The next step that the error names is for whoever wrote the file, not for a repair.
	cause, _, _ := strings.Cut(f.err.Error(), "; ")
	problem := Problem{Path: f.path, Kind: a.kind(f.path, "malformed"), Detail: cause, Remedy: remedyRemove, mended: f.mended}
	switch {
	case f.mended != nil:
		problem.Remedy = remedyRewrite
	case f.void:
		problem.Remedy = remedyVoid
	case a.current[f.path].ID == "":
		delete(a.problems, f.path) // it never was valid, and it is gone
		return
	}
	for _, version := range a.versions(f.path) {
		problem.Discarded = append(problem.Discarded, version.ID)
	}
	a.problems[f.path] = problem
}

func (a *audit) sortedProblems() []Problem {
	problems := slices.AppendSeq([]Problem{}, maps.Values(a.problems))
	slices.SortFunc(problems, func(p, q Problem) int { return strings.Compare(p.Path, q.Path) })
	return problems
}
