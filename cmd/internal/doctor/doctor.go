// Package doctor finds what would spoil an unattended run, before one starts.
package doctor

import (
	"context"
	"fmt"
	"slices"
	"sync"

	"sdj/cmd/internal/config"
	"sdj/cmd/internal/hint"
	"sdj/cmd/internal/runner"
	"sdj/events"
	"sdj/gitcore"
)

// Status is the verdict of a Finding.
type Status string

// The verdicts. Only a failure makes the command fail.
const (
	OK      Status = "ok"
	Warning Status = "warning"
	Failure Status = "failure"
)

// Finding is one thing that a check or a rehearsal's step found.
type Finding struct {
	Check      string `json:"check"`
	Status     Status `json:"status"`
	Detail     string `json:"detail"`
	Output     string `json:"output,omitempty"`
	Next       string `json:"next,omitempty"` // empty where Detail says it
	DurationMS *int64 `json:"duration_ms,omitempty"`
}

// Report is all findings.
type Report struct {
	Checks    []Finding `json:"checks"`
	Rehearsal []Finding `json:"rehearsal,omitempty"`
}

// Count is the number of findings with a status.
func (r Report) Count(status Status) int {
	return len(slices.DeleteFunc(slices.Concat(r.Checks, r.Rehearsal), func(f Finding) bool { return f.Status != status }))
}

// Prepare readies the findings for printing: secrets are masked, and commands name the project.
func (r Report) Prepare(project string, mask func(string) string) {
	for _, findings := range [][]Finding{r.Checks, r.Rehearsal} {
		for i, f := range findings {
			findings[i].Detail, findings[i].Next = hint.Message(project, mask(f.Detail)), hint.Message(project, mask(f.Next))
		}
	}
}

// Options name what is examined.
type Options struct {
	Repo    *gitcore.Repo
	Root    string // the checkout whose configuration counts
	Project string
	Ledger  func() (*events.Ledger, error)
}

// check is one row of the table. It returns nothing where it does not apply,
// or where another check reports why it cannot tell.
type check struct {
	name string
	run  func(*exam) []Finding
}

func checks() []check {
	return []check{
		{"git", (*exam).gitVersion},
		{"identity", (*exam).identity},
		{"checkout", (*exam).checkout},
		{"target", (*exam).target},
		{"worktrees", (*exam).worktrees},
		{"signing", (*exam).signing},
		{"ledger", (*exam).ledger},
		{"config", (*exam).configuration},
		{"commands", (*exam).commands},
		{"notify", (*exam).notify},
		{"exceptions", (*exam).exceptions},
		{"members", (*exam).members},
		{"tasks", (*exam).tasks},
		{"gh", (*exam).pullRequests},
		{"sandbox", (*exam).sandbox},
		{"hooks", (*exam).commitHooks},
		{"guard", (*exam).guard},
		{"guard", (*exam).guardFiles},
		{"include", (*exam).envFiles},
	}
}

// exam is what the checks share. They run at once, and only read it.
type exam struct {
	Options
	ctx context.Context //nolint:containedctx // it lasts for one Examine

	config                  *config.Config // as much of it as could be read
	membersErr, defaultsErr error
	probe                   runner.Probe
	sandboxErr              error
}

// Examine runs every check, whatever the others find.
func Examine(ctx context.Context, options Options) []Finding {
	e := newExam(ctx, options)
	table := checks()
	found := make([][]Finding, len(table))
	var all sync.WaitGroup
	for i, c := range table {
		all.Go(func() {
			found[i] = c.run(e)
			for n := range found[i] {
				found[i][n].Check = c.name
			}
		})
	}
	all.Wait()
	return slices.Concat(found...)
}

func newExam(ctx context.Context, options Options) *exam {
	options.Ledger = sync.OnceValues(options.Ledger)
	e := &exam{Options: options, ctx: ctx, config: &config.Config{Root: options.Root}}
	if e.config.Members, e.membersErr = config.LoadMembers(e.Root); e.membersErr != nil {
		e.config.Members = nil
	}
	if e.config.Defaults, e.defaultsErr = config.LoadDefaults(e.Root); e.defaultsErr != nil {
		e.config.Defaults = config.Defaults{}
	}
	e.probe, e.sandboxErr = runner.NewProbe(e.Repo, e.Project, e.config)
	return e
}

func ok(format string, args ...any) []Finding {
	return []Finding{{Status: OK, Detail: fmt.Sprintf(format, args...)}}
}

func warn(next, format string, args ...any) []Finding {
	return []Finding{{Status: Warning, Detail: fmt.Sprintf(format, args...), Next: next}}
}

func fail(next, format string, args ...any) []Finding {
	return []Finding{{Status: Failure, Detail: fmt.Sprintf(format, args...), Next: next}}
}

// failed reports each distinct error in the words of a run, which include the next step.
func failed(errs ...error) (found []Finding) {
	for _, err := range errs {
		if err != nil && !slices.ContainsFunc(found, func(f Finding) bool { return f.Detail == err.Error() }) {
			found = append(found, fail("", "%v", err)...)
		}
	}
	return found
}

func orElse(found, otherwise []Finding) []Finding {
	if len(found) == 0 {
		return otherwise
	}
	return found
}
