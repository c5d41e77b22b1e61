// Package shell decides whether a shell command line breaks a guard rule
// (HOOK-001). It parses the line and follows it; it never runs anything.
package shell

// Verdict is what a finding asks for. A greater verdict overrides a lesser one.
type Verdict int

const (
	Allow Verdict = iota
	Warn
	Ask
	Deny
)

func (v Verdict) String() string {
	return [...]string{"allow", "warn", "ask", "deny"}[v]
}

// Context is what the command line itself does not tell. Paths are absolute,
// and each func may be nil.
type Context struct {
	Cwd      string
	Project  string
	Home     string
	TempDirs []string

	Repository func(dir string) Repository // the one around dir
	LookupEnv  func(name string) (string, bool)

	UnderRunner bool
	UserRules   []UserRule
}

// Repository is what the rules ask of Git's state. Branches have their short names, and "" is unknown.
type Repository interface {
	Branch() string
	DefaultBranch() string
	Setting(key string) string
	MayHaveRef(name string) bool
}

// UserRule matches a call of Program that has all of Words among its arguments.
type UserRule struct {
	ID          string
	Reason      string
	Alternative string
	Verdict     Verdict // the rule's severity; the zero value denies
	Program     string
	Words       []string
}

// Finding is one rule broken by one part of the command line.
type Finding struct {
	Rule        string
	Reason      string
	Alternative string
	Verdict     Verdict
	Part        string
}

// Change is a visible change to a file.
type Change struct {
	Path    string // absolute and clean; symbolic links are not followed; * also stands for text that cannot be known
	Glob    bool   // Path is a pattern for path.Match, and all that it matches changes
	Removes bool   // it goes away, with all that is below it
	Part    string
}

// Command is a simple command, expanded and freed of its wrappers.
type Command struct {
	Program string   // the base name
	Args    []string // for git, from the subcommand on; * stands for text that cannot be known
	Dir     string   // "" if unknown
	Part    string
}

// Analysis is all that was seen in a command line.
type Analysis struct {
	Findings []Finding // the gravest first
	Changes  []Change
	Commands []Command
}

// Verdict is the gravest verdict of the findings.
func (a Analysis) Verdict() Verdict {
	if len(a.Findings) == 0 {
		return Allow
	}
	return a.Findings[0].Verdict
}
