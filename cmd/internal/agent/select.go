// Package agent chooses the member for a task, builds the command that starts
// it and reads what it prints. It starts no process itself.
package agent

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"sdj/cmd/internal/config"
	"sdj/gitcore"
)

// Need is what a task asks of a member. Empty fields mean edit and normal.
type Need struct {
	Task         string // for messages
	Mode         config.Mode
	Capabilities []string
	Proficiency  config.Proficiency
	Member       string // when set, only this member is considered
}

// Fitting returns the members that can do the work, in the order in which to
// try them (SEL-001). If there is none, the error says why for each.
func Fitting(members config.Members, need Need) ([]config.Member, error) {
	candidates, err := need.candidates(members)
	if err != nil {
		return nil, err
	}
	var fitting []config.Member
	var reasons strings.Builder
	for _, m := range candidates {
		if misfits := need.misfits(m); len(misfits) > 0 {
			fmt.Fprintf(&reasons, "\n  %s %s", m.Nickname, strings.Join(misfits, ", and "))
		} else {
			fitting = append(fitting, m)
		}
	}
	if len(fitting) == 0 {
		return nil, gitcore.Invalid("SEL-001: no member fits task %s:%s\nadd or change a member in %s, or ask for less with `git sdj edit %[1]s`",
			need.Task, &reasons, config.MembersFile)
	}
	slices.SortStableFunc(fitting, func(a, b config.Member) int { return cmp.Compare(priority(a), priority(b)) })
	return fitting, nil
}

func (n Need) candidates(members config.Members) (config.Members, error) {
	agents := slices.DeleteFunc(slices.Clone(members), func(m config.Member) bool { return m.Type != config.Agent })
	if len(agents) == 0 {
		return nil, gitcore.Invalid("SEL-001: no agent is listed in %s; add one there or, if the file is missing, run `git sdj init`", config.MembersFile)
	}
	if n.Member == "" {
		return agents, nil
	}
	if m, found := members.Find(n.Member); found {
		return config.Members{m}, nil
	}
	names := make([]string, len(agents))
	for i, m := range agents {
		names[i] = m.Nickname
	}
	return nil, gitcore.Invalid("SEL-001: %s has no member %q; choose one of %s", config.MembersFile, n.Member, strings.Join(names, ", "))
}

func (n Need) misfits(m config.Member) (reasons []string) {
	if m.Type != config.Agent {
		return []string{"is a human"}
	}
	if m.Disabled {
		reasons = append(reasons, "is disabled")
	}
	if mode := cmp.Or(n.Mode, config.Edit); !slices.Contains(m.Modes, mode) {
		reasons = append(reasons, fmt.Sprintf("lacks the mode %s", mode))
	}
	for _, capability := range n.Capabilities {
		if !hasCapability(m, capability) {
			reasons = append(reasons, fmt.Sprintf("lacks the capability %q", capability))
		}
	}
	if least := cmp.Or(n.Proficiency, config.Normal); !m.Proficiency.AtLeast(least) {
		reasons = append(reasons, fmt.Sprintf("has proficiency %s, below %s", m.Proficiency, least))
	}
	return reasons
}

func hasCapability(m config.Member, capability string) bool {
	return slices.ContainsFunc(m.Capabilities, func(has string) bool { return config.SameName(has, capability) })
}

func priority(m config.Member) int {
	if m.Priority == nil {
		return math.MaxInt
	}
	return *m.Priority
}
