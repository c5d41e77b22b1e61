package hooks

import (
	"errors"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sdj/hooks/shell"
)

const (
	flagName     = ".obligations-pending"
	flagFile     = ".claude/hooks/" + flagName
	flagLifetime = time.Hour
	// fileClockTick is the longest that Linux gives two writes the same time.
	fileClockTick = 10 * time.Millisecond
)

func namesObligationsFlag(e edit) bool {
	return slices.ContainsFunc(e.names, func(name string) bool { return filepath.Base(name) == flagName })
}

func flagFinding() shell.Finding {
	return shell.Finding{
		Rule: "obligations-flag", Verdict: shell.Deny,
		Reason: "Only the guard sets and clears " + flagName + " (HOOK-001).", Alternative: "Update the session's records; the flag then clears by itself.",
	}
}

// subagent holds HOOK-004 and HOOK-005.
func (p *Project) subagent(c *call) (findings []shell.Finding) {
	var err error
	switch kinds := p.Settings().Obligations; {
	case c.moment == beforeTool && !isKind(c.agentType(), kinds.Exempt):
		if owed := p.settleObligations(); owed != nil {
			return []shell.Finding{checklist(shell.Deny, owed)}
		}
	case (c.moment == subagentStop || c.moment == afterTool && !c.inBackground()) && isKind(c.agentType(), kinds.After) && len(kinds.Records) > 0:
		findings, err = []shell.Finding{checklist(shell.Warn, kinds.Records)}, p.raiseFlag()
	}
	if err = errors.Join(err, p.beat(c)); err != nil {
		findings = append(findings, shell.Finding{
			Rule: "HOOK-005 not-recorded", Verdict: shell.Warn,
			Reason: "The session's state was not recorded: " + err.Error() + ".", Alternative: "Tell the user.",
		})
	}
	return findings
}

// isKind also knows a plugin's agent, plugin:name, by its name.
func isKind(agentType string, kinds []string) bool {
	name := agentType[strings.LastIndex(agentType, ":")+1:]
	return slices.ContainsFunc(kinds, func(kind string) bool {
		matched, _ := path.Match(fold(kind), fold(name)) // a malformed pattern is just a name
		return matched || strings.EqualFold(kind, agentType)
	})
}

func (p *Project) raiseFlag() error {
	err := errors.Join(p.exclude("**/"+flagFile), stamp(p.path(flagFile)))
	time.Sleep(fileClockTick) // so that whatever is written next counts as newer
	return err
}

// settleObligations clears a flag that is served or too old, and otherwise lists the records that are owed.
func (p *Project) settleObligations() []string {
	owed := p.OwedRecords()
	if owed == nil {
		_ = os.Remove(p.path(flagFile)) // mostly there is none
	}
	return owed
}

// OwedRecords lists the records that are not newer than a pending flag.
func (p *Project) OwedRecords() (owed []string) {
	raised, pending := stampWithin(p.path(flagFile), flagLifetime)
	if !pending {
		return nil
	}
	for _, record := range p.Settings().Obligations.Records {
		if info, err := os.Stat(p.path(record)); err != nil || !info.ModTime().After(raised) {
			owed = append(owed, record)
		}
	}
	return owed
}

func checklist(verdict shell.Verdict, records []string) shell.Finding {
	return shell.Finding{
		Rule: "HOOK-004 obligations", Verdict: verdict,
		Reason:      "An orchestrator has finished. Before the next sub-agent starts:\n  [ ] update " + strings.Join(records, "\n  [ ] update "),
		Alternative: "Write those records, or have the session manager do it.",
	}
}
