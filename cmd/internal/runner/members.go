package runner

import (
	"slices"

	"sdj/cmd/internal/agent"
	"sdj/cmd/internal/config"
	"sdj/events"
	"sdj/gitcore"
	"sdj/protect/confine"
)

// fitting lists the members that can do a task, in the order in which to try
// them (SEL-001). A task that wants a review needs somebody else for that.
func (r *Runner) fitting(task events.Task, only string) ([]config.Member, error) {
	members, err := r.installed(agent.Need{
		Task: task.ID, Mode: config.Mode(task.Mode), Capabilities: task.Capabilities,
		Proficiency: config.Proficiency(task.Proficiency), Member: only,
	})
	if err != nil || !task.Review || task.Mode == events.ModeReview {
		return members, err
	}
	members = slices.DeleteFunc(members, func(editor config.Member) bool {
		_, err = r.reviewers(task, editor.Nickname)
		return err != nil
	})
	if len(members) > 0 {
		return members, nil
	}
	return nil, err
}

// reviewers lists who may review a task's change: none of those who made it (EXE-002).
func (r *Runner) reviewers(task events.Task, editors ...string) ([]config.Member, error) {
	members, err := r.installed(agent.Need{Task: task.ID, Mode: config.Review, Proficiency: config.Low})
	members = slices.DeleteFunc(members, func(m config.Member) bool { return slices.Contains(editors, m.Nickname) })
	if err == nil && len(members) == 0 {
		err = gitcore.Invalid("EXE-002: task %s wants a review by a different member than its editor; add one with mode review to %s",
			task.ID, config.MembersFile)
	}
	return members, err
}

// installed is agent.Fitting without the members whose program is missing.
func (r *Runner) installed(need agent.Need) ([]config.Member, error) {
	members, err := agent.Fitting(r.Config.Members, need)
	members = slices.DeleteFunc(members, func(m config.Member) bool {
		err = r.checkInstalled(m)
		return err != nil
	})
	if len(members) > 0 {
		return members, nil
	}
	return nil, err
}

// checkInstalled looks for a member's program once, and says so once if it is missing.
func (r *Runner) checkInstalled(m config.Member) error {
	if verdict, known := r.programs.Load(m.Nickname); known {
		err, _ := verdict.(error)
		return err
	}
	launch, err := agent.NewLaunch(r.Config, agent.Job{Member: m, Phase: agent.Phase(m.Modes[0]), Project: r.project})
	if err == nil {
		if _, lookErr := confine.LookPath(launch.Program); lookErr != nil {
			err = gitcore.Invalid("member %s cannot start: %s is not installed or not executable; install it, or disable the member in %s",
				m.Nickname, launch.Argv[0], config.MembersFile)
		}
	}
	r.programs.Store(m.Nickname, err)
	return err
}

// noticeMissing names the members that were passed over for want of their program.
func (r *Runner) noticeMissing() {
	for _, m := range r.Config.Members {
		if verdict, _ := r.programs.Load(m.Nickname); verdict != nil {
			r.notice("%v", verdict)
		}
	}
}
