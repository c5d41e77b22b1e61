package hooks

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"sdj/hooks/shell"
)

// maxFindings keeps a reply short; the agent meets the rest on its next try.
const maxFindings = 5

// Reply is what the guard prints. The zero value lets the call pass.
type Reply struct {
	Denied         bool // exit with status 2
	Stdout, Stderr string
}

// wire is the JSON that the CLIs read. copilot reads the embedded fields.
type wire struct {
	decision
	SystemMessage string    `json:"systemMessage,omitempty"`
	Specific      *decision `json:"hookSpecificOutput,omitempty"`
}

type decision struct {
	Event      string `json:"hookEventName,omitempty"`
	Permission string `json:"permissionDecision,omitempty"`
	Reason     string `json:"permissionDecisionReason,omitempty"`
	Context    string `json:"additionalContext,omitempty"`
}

func (w wire) String() string {
	data, _ := json.Marshal(w) // strings always encode
	return string(data) + "\n"
}

// canAsk holds only where "ask" stops the tool. codex has no such reply, and gemini without a terminal waits for ever.
func (c *call) canAsk() bool { return (c.cli == claude || c.cli == copilot) && !underRunner() }

func (c *call) reply(findings []shell.Finding) Reply {
	if len(findings) == 0 {
		return Reply{}
	}
	findings = ranked(findings)
	text := describe(findings)
	switch verdict := findings[0].Verdict; {
	case verdict == shell.Warn:
		return Reply{Stdout: c.warning(text).String()}
	case verdict == shell.Ask && c.canAsk():
		return Reply{Stdout: c.question(text).String()}
	case verdict == shell.Ask:
		text += "\nThis needs the user's consent, which cannot be asked for here. Tell them what you wanted to do."
	}
	denial := Reply{Denied: true, Stderr: text + "\n"}
	if c.cli == copilot { // it drops standard error
		denial.Stdout = wire{decision: decision{Permission: "deny", Reason: text}}.String()
	}
	return denial
}

func (c *call) question(text string) wire {
	w := wire{Specific: &decision{Event: c.event, Permission: "ask", Reason: text}}
	if c.cli == copilot {
		w.decision = decision{Permission: "ask", Reason: text}
	}
	return w
}

func (c *call) warning(text string) wire {
	switch {
	case c.moment == subagentStop: // context would go to the sub-agent, and keep it running
		return wire{SystemMessage: text}
	case c.cli == copilot:
		return wire{decision: decision{Context: text}}
	}
	return wire{Specific: &decision{Event: c.event, Context: text}}
}

// ranked puts the gravest first, and names each rule once, unless its warnings differ.
func ranked(findings []shell.Finding) (kept []shell.Finding) {
	slices.SortStableFunc(findings, func(a, b shell.Finding) int { return int(b.Verdict - a.Verdict) })
	for _, f := range findings {
		repeats := func(k shell.Finding) bool {
			return k.Rule == f.Rule && (f.Verdict != shell.Warn || k.Reason == f.Reason)
		}
		if len(kept) < maxFindings && !slices.ContainsFunc(kept, repeats) {
			kept = append(kept, f)
		}
	}
	return kept
}

func describe(findings []shell.Finding) string {
	var lines []string
	for _, f := range findings {
		lines = append(lines, fmt.Sprintf("git sdj guard [%s]: %s", f.Rule, f.Reason))
		if f.Part != "" {
			lines = append(lines, fmt.Sprintf("  In: %.300q", f.Part))
		}
		if f.Alternative != "" {
			lines = append(lines, "  Next: "+f.Alternative)
		}
	}
	return strings.Join(lines, "\n")
}
