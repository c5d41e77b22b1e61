package agent

// Needs is what an agent CLI's own process requires of the sandbox (SEC-001).
type Needs struct {
	// OwnSandbox means that the CLI confines itself, and fails inside another sandbox.
	OwnSandbox bool
	// Dirs, which are created, and Files hold its bookkeeping. They must leave
	// out whatever the CLI later runs or obeys: settings, hooks, plugins.
	Dirs, Files []string
	// Locks are directories in which it makes lock directories.
	Locks []string
	// TempVariables name its temporary directory, beside TMPDIR.
	TempVariables []string
	// ShellSetup is a variable that names a script to run before each of its shell commands.
	ShellSetup string
}

// NeedsOf is empty for a provider that is not built in.
func NeedsOf(provider, home string) Needs {
	if p, found := builtin(provider); found && p.needs != nil {
		return p.needs(home)
	}
	return Needs{}
}
