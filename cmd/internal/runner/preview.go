package runner

import (
	"cmp"
	"slices"

	"sdj/cmd/internal/agent"
	"sdj/cmd/internal/config"
	"sdj/events"
	"sdj/gitcore"
	"sdj/worktree"
)

// Step is a task that a run would start.
type Step struct {
	Wave      int            `json:"wave"` // from 1; a wave needs only earlier ones
	Task      string         `json:"task"`
	Title     string         `json:"title"`
	Critical  bool           `json:"critical"`
	Continued bool           `json:"continued,omitempty"` // claimed by an earlier run
	Member    string         `json:"member,omitempty"`    // none for a milestone
	Argv      config.Command `json:"argv,omitempty"`
	Dir       string         `json:"dir,omitempty"`
}

// scope is the tasks that a run may touch: those named and what they need, or all.
type scope struct {
	named   []string
	allowed map[string]bool // nil: all
}

func newScope(state *events.State, ids []string) (s scope, err error) {
	if len(ids) == 0 {
		return s, nil
	}
	for _, id := range ids {
		entry, err := state.Entry(id)
		if err != nil {
			return s, err
		}
		s.named = append(s.named, entry.ID)
	}
	closure, err := state.Closure(ids...)
	s.allowed = make(map[string]bool, len(closure))
	for _, id := range closure {
		s.allowed[id] = true
	}
	return s, err
}

func (s scope) has(id string) bool { return s.allowed == nil || s.allowed[id] }

func (s scope) entries(state *events.State, states ...events.Status) []events.Entry {
	return slices.DeleteFunc(state.Entries(states...), func(e events.Entry) bool { return !s.has(e.ID) })
}

// mayStart leaves a task marked human to `run ID --member` (SEL-001).
func (r *Runner) mayStart(s scope, entry events.Entry) bool {
	return s.has(entry.ID) && (!entry.Human || r.Member != "" && slices.Contains(s.named, entry.ID))
}

// Preview lists what a run of the given tasks (or of all) would start if every
// task landed. It finds whatever would keep one from starting, and changes nothing.
func (r *Runner) Preview(ids []string) (steps []Step, err error) {
	err = r.Ledger.View(func(state *events.State) error {
		s, err := newScope(state, ids)
		if err != nil {
			return err
		}
		steps, err = r.preview(state, s)
		return err
	})
	return steps, err
}

func (r *Runner) preview(state *events.State, s scope) ([]Step, error) {
	if err := r.checkNamed(state, s); err != nil {
		return nil, err
	}
	var ids []string
	var steps []Step
	for i, wave := range r.waves(state, s) {
		for _, entry := range wave {
			ids = append(ids, entry.ID)
			steps = append(steps, Step{Wave: i + 1, Critical: entry.Critical, Continued: entry.State == events.Doing})
		}
	}
	tasks, err := state.Tasks(ids...)
	if err != nil {
		return nil, err
	}
	for i, task := range tasks {
		step, err := r.Step(task)
		if err != nil {
			return nil, err
		}
		step.Wave, step.Critical, step.Continued = steps[i].Wave, steps[i].Critical, steps[i].Continued
		steps[i] = step
	}
	if r.InPlace && len(steps) > 1 {
		return nil, gitcore.Invalid("--in-place runs one task, but %d are to do; name one whose needs are done", len(steps))
	}
	return steps, nil
}

func (r *Runner) checkNamed(state *events.State, s scope) error {
	for _, id := range s.named {
		entry, err := state.Entry(id)
		if err != nil {
			return err
		}
		if entry.Human && entry.State == events.Todo && r.Member == "" {
			return gitcore.Refuse("SEL-001", "%s is marked human; to give it to an agent, use `git sdj run %[1]s --member NICKNAME`", id)
		}
	}
	return nil
}

// Step says who would do a task, and by which command.
func (r *Runner) Step(task events.Task) (Step, error) {
	step := Step{Wave: 1, Task: task.ID, Title: task.Title}
	if task.Milestone {
		return step, nil
	}
	members, err := r.fitting(task, r.Member)
	if err != nil {
		return step, err
	}
	step.Member, step.Dir = members[0].Nickname, worktree.Dir(r.Repo, r.project, task.ID)
	if r.InPlace {
		step.Dir = r.Repo.Root
	}
	launch, err := agent.NewLaunch(r.Config, agent.Job{
		Member: members[0], Phase: agent.Phase(task.Mode), Project: r.project, Task: task.ID, Worktree: step.Dir, Attempt: 1,
	})
	step.Argv = launch.Argv
	return step, err
}

// waves sorts the tasks that can be reached into layers, each in start order.
func (r *Runner) waves(state *events.State, s scope) (waves [][]events.Entry) {
	var wave []events.Entry
	for _, entry := range s.entries(state, events.Doing) {
		if entry.Claim.Run != "" && r.madeHere(entry.Claim.Run) {
			wave = append(wave, entry)
		}
	}
	todo := s.entries(state, events.Todo)
	unmet := make([]int, len(todo))
	waiters := map[string][]int{}
	for i, entry := range todo {
		for _, id := range entry.Needs {
			need, _ := state.Entry(id) // the ledger holds every need
			if need.State != events.Done && (need.State != events.Cancelled || !entry.Milestone) {
				unmet[i]++
				waiters[need.ID] = append(waiters[need.ID], i)
			}
		}
	}
	wave = append(wave, slices.DeleteFunc(state.Ready(0), func(e events.Entry) bool { return !r.mayStart(s, e) })...)
	for len(wave) > 0 {
		waves = append(waves, wave)
		var next []events.Entry
		for _, done := range wave {
			for _, i := range waiters[done.ID] {
				if unmet[i]--; unmet[i] == 0 && r.mayStart(s, todo[i]) {
					next = append(next, todo[i])
				}
			}
		}
		slices.SortStableFunc(next, startOrder)
		wave = next
	}
	return waves
}

func startOrder(a, b events.Entry) int {
	switch {
	case a.Critical == b.Critical:
		return cmp.Compare(a.Priority, b.Priority)
	case a.Critical:
		return -1
	}
	return 1
}
