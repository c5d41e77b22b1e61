package cli

// command is one subcommand: a kong struct of its arguments and flags. It may
// also have a Help method, which returns the detail and examples for its help.
type command interface {
	Run(app *App) error
}

// entry lists a command. Kong builds its model by reflection, so only the
// command that is named is ever made.
type entry struct {
	Group   string `json:"group"`
	Name    string `json:"name"`
	Summary string `json:"summary"`
	make    func() command
}

func of[T any, P interface {
	*T
	command
}]() command {
	return P(new(T))
}

// The groups, as the help shows them.
const (
	groupPlan  = "Plan the work"
	groupRun   = "Run agents"
	groupLook  = "Look"
	groupState = "Move a task by hand"
	groupCare  = "Check and tidy"
)

func groups() []string { return []string{groupPlan, groupRun, groupLook, groupState, groupCare} }

func commands() []entry {
	return []entry{
		{groupPlan, "init", "Write a first configuration from what is here", of[initCmd]},
		{groupPlan, "add", "Add a task and print its id", of[addCmd]},
		{groupPlan, "edit", "Change a task's definition", of[editCmd]},
		{groupPlan, "import", "Add many tasks at once, all or none", of[importCmd]},
		{groupPlan, "export", "Print the tasks in the format that import reads", of[exportCmd]},

		{groupRun, "run", "Run agents on the tasks, and land what passes", of[runCmd]},
		{groupRun, "resume", "Run an agent again in a blocked task's worktree", of[resumeCmd]},
		{groupRun, "land", "Check and land a kept worktree, without an agent", of[landCmd]},
		{groupRun, "approve", "Land a task that waits for approval", of[approveCmd]},
		{groupRun, "handoff", "Show or apply the protected changes that an agent wanted", of[handoffCmd]},
		{groupRun, "undo", "Revert a landing and reopen its task", of[undoCmd]},

		{groupLook, "status", "Sum up the project", of[statusCmd]},
		{groupLook, "list", "List the tasks", of[listCmd]},
		{groupLook, "ready", "List what can start now, in start order", of[readyCmd]},
		{groupLook, "show", "Show one task and its results", of[showCmd]},
		{groupLook, "log", "Show the events, oldest first", of[logCmd]},
		{groupLook, "diff", "Show a task's change, kept or landed", of[diffCmd]},
		{groupLook, "logs", "Show what a task's agents and checks printed", of[logsCmd]},
		{groupLook, "graph", "Draw what needs what, as a tree, Mermaid or DOT", of[graphCmd]},
		{groupLook, "report", "Sum up the last run: landed, blocked, cost and time", of[reportCmd]},
		{groupLook, "watch", "Follow the runners from another terminal", of[watchCmd]},

		{groupState, "claim", "Take a task that is ready", of[claimCmd]},
		{groupState, "complete", "Mark a claimed task done", of[completeCmd]},
		{groupState, "block", "Put a claimed task on hold", of[blockCmd]},
		{groupState, "unblock", "Go on with a blocked task", of[unblockCmd]},
		{groupState, "release", "Hand a claimed task back", of[releaseCmd]},
		{groupState, "cancel", "Give a task up for good", of[cancelCmd]},
		{groupState, "reopen", "Make a done task todo again", of[reopenCmd]},
		{groupState, "note", "Add a note to a task", of[noteCmd]},
		{groupState, "link", "Add a link to a task", of[linkCmd]},
		{groupState, "estimate", "Change a task's estimate", of[estimateCmd]},

		{groupCare, "doctor", "Find what would spoil a run, or rehearse one", of[doctorCmd]},
		{groupCare, "sync", "Exchange ledgers with a Git remote", of[syncCmd]},
		{groupCare, "fsck", "Check the ledger against its history, or repair it", of[fsckCmd]},
		{groupCare, "gc", "Remove what is merged or can be made again", of[gcCmd]},
		{groupCare, "guard", "Judge an agent's tool call, or explain a verdict", of[guardCmd]},
		{groupCare, "rule", "Add a rule for the guard to enforce", of[ruleCmd]},
		{groupCare, "architect", "Open or close the spec gate", of[architectCmd]},
		{groupCare, "sessions", "List agent conversations and what they left unfinished", of[sessionsCmd]},
		{groupCare, "check", "Check what is staged, as a pre-commit hook", of[checkCmd]},
		{groupCare, "hooks", "Install or uninstall the guard and the pre-commit check", of[hooksCmd]},
		{groupCare, "completion", "Print the completion script for a shell", of[completionCmd]},
		{groupCare, "schema", "Print the JSON Schema of a configuration or task file", of[schemaCmd]},
		{groupCare, "version", "Print the version", of[versionCmd]},
		{groupCare, "help", "List the commands, or explain one", of[helpCmd]},
	}
}
