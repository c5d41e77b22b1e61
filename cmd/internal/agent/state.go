package agent

import "time"

// Needs is what an agent CLI's own process requires of the sandbox (SEC-001).
type Needs struct {
	// OwnSandbox means that the CLI confines itself, and fails inside another sandbox.
	OwnSandbox bool
	// Dirs hold its bookkeeping, and are created.
	Dirs []string
	// Compared is what the CLI later runs or obeys inside Dirs: settings, hooks,
	// plugins. Meaning reduces such a file to the part that must not change.
	Compared []string
	Meaning  func(name string, content []byte) string
	// Locks are directories in which it makes lock directories.
	Locks []string
	// TempVariables name its temporary directory, beside TMPDIR.
	TempVariables []string
	// ShellSetup is a variable that names a script to run before each of its shell commands.
	ShellSetup string
}

// NeedsOf is empty for a provider that is not built in.
func NeedsOf(provider, home string, until time.Time) Needs {
	if p, found := builtin(provider); found && p.needs != nil {
		return p.needs(home, until)
	}
	return Needs{}
}
