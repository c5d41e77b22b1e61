package cli

import (
	"os"

	"sdj/cmd/internal/config"
	"sdj/gitcore"
)

// agentVariables are what agent CLIs set for the commands that they run. Those
// that people set to configure a CLI (CODEX_HOME, OPENCODE_CONFIG) are not among them.
var agentVariables = []string{
	"CLAUDECODE", "CLAUDE_CODE_ENTRYPOINT",
	"CODEX_THREAD_ID", "CODEX_SANDBOX", "CODEX_SANDBOX_NETWORK_DISABLED", "CODEX_CI",
	"GEMINI_CLI", "GEMINI_SESSION_ID",
	"OPENCODE", "OPENCODE_PID",
	"COPILOT_CLI",
	"CURSOR_AGENT", "AI_AGENT",
}

// Actor is who the ledger records: --by, or else the person that Git is
// configured for, by their nickname if they are a member.
func (a *App) Actor() (string, error) {
	if by := config.CleanName(a.By); by != "" {
		return by, nil
	}
	members, err := a.members()
	if err != nil {
		return "", err
	}
	identity, err := a.repo.Identity()
	if member, ok := members.HumanByEmail(identity.Email); ok && err == nil {
		return member.Nickname, nil
	}
	return config.CleanName(identity.Name), err
}

func (a *App) members() (config.Members, error) {
	root, err := a.UserCheckout()
	if err != nil {
		return nil, err
	}
	return config.LoadMembers(root)
}

// refuseInAgentRun holds EXE-001.
func refuseInAgentRun() error {
	if task := os.Getenv("SDJ_TASK"); task != "" {
		return gitcore.Refuse("EXE-001", "the ledger cannot be written from inside an agent run (SDJ_TASK is %.64q); "+
			"say it in your last message, and the runner records it", task)
	}
	return nil
}

// RequireHuman refuses a final decision, such as "reopen a task", to an agent (SEC-001).
func (a *App) RequireHuman(decision string) error {
	if err := a.RequirePerson(decision); err != nil {
		return err
	}
	for _, name := range agentVariables {
		if os.Getenv(name) != "" {
			return gitcore.Refuse("SEC-001", "only a human may %s, and %s shows that an agent CLI is running this; ask a person to run it in their own terminal", decision, name)
		}
	}
	return nil
}

// RequirePerson is RequireHuman for what a person may also have an agent CLI
// do in a conversation, where the guard asks them first.
func (a *App) RequirePerson(decision string) error {
	if os.Getenv("SDJ_TASK") != "" {
		return gitcore.Refuse("SEC-001", "only a human may %s, and no agent run writes the ledger (EXE-001); ask for it in your last message", decision)
	}
	actor, err := a.Actor()
	if err != nil {
		return err
	}
	members, err := a.members()
	if member, ok := members.Find(actor); ok && member.Type == config.Agent {
		return gitcore.Refuse("SEC-001", "only a human may %s, and %s is an agent; ask a person to run it", decision, member.Nickname)
	}
	return err
}
