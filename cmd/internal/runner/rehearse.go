package runner

import (
	"context"
	"crypto/rand"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"sdj/cmd/internal/transcript"
	"sdj/events"
	"sdj/gitcore"
	"sdj/worktree"
)

// Rehearsed is one step of a rehearsal.
type Rehearsed struct {
	Name    string
	Took    time.Duration
	Summary string // what it does
	Failure string // the cause and then the output, if it failed
	Output  string // the end of what its commands printed
	// Lacking is, after a failure, what the user's checkout has outside Git and the worktree has not.
	Lacking []string
}

// rehearsal is a job for a made-up task, whose agent is a one-line edit.
type rehearsal struct {
	*job
	stage  worktree.Rehearsal
	change change
}

// Rehearse takes a small change through a task's steps, up to the first that
// fails. It starts no agent, writes no ledger, and never moves the target. The
// Runner is of no other use afterwards.
func (r *Runner) Rehearse(ctx context.Context) (steps []Rehearsed, err error) {
	lock, err := r.worktrees.LockRehearsal()
	if errors.Is(err, gitcore.ErrBusy) {
		return nil, gitcore.Invalid("another rehearsal is under way in this repository; wait for it to end")
	} else if err != nil {
		return nil, err
	}
	defer lock.Close()
	h := &rehearsal{stage: r.worktrees.Rehearsal(), job: &job{
		Runner: r, task: events.NewTask("Rehearse a landing"), entrance: claimed, processes: lock, started: time.Now(),
	}}
	h.task.ID = worktree.RehearsalPrefix + strings.ToLower(rand.Text()[:8])
	r.worktrees, r.jobs[h.task.ID] = h.stage.Manager, h.job
	if h.target, err = r.DefaultTarget(); err != nil {
		return nil, err
	}
	end, err := r.begin(ctx, h.target.Name)
	if err != nil {
		return nil, err
	}
	defer func() { err = errors.Join(err, end(), h.strike()) }()
	if err := h.strike(); err != nil {
		return nil, err
	}
	return h.walk(r.ctx), nil
}

func (h *rehearsal) walk(ctx context.Context) (steps []Rehearsed) {
	for _, step := range []struct {
		name, summary string
		run           func(context.Context) error
	}{
		{"worktree", "a branch and a worktree from " + h.target.Name, func(context.Context) error { return h.open() }},
		{"setup", "included files, submodules and the setup commands", h.prepare},
		{"change", "a one-line change in the agent's stead, through the guards", h.scribble},
		{"verify", "the checks, in the worktree", func(ctx context.Context) error { return h.runChecks(ctx, &h.change) }},
		{"commit", "a commit through the repository's hooks, signed if you sign", func(ctx context.Context) error { return h.commit(ctx, &h.change) }},
		{"merge", "a merge with " + h.target.Name + ", checked in a second worktree; the branch was not moved", h.merge},
	} {
		start, err := time.Now(), context.Cause(ctx)
		if err == nil {
			err = step.run(ctx)
		}
		done := Rehearsed{Name: step.name, Summary: step.summary, Took: time.Since(start), Output: h.takeOutput()}
		if err != nil {
			done.Failure, done.Lacking = h.explain(err), h.lacking()
			return append(steps, done)
		}
		steps = append(steps, done)
	}
	return steps
}

// scribble adds a file or, where Git would ignore that, a comment to .gitignore.
func (h *rehearsal) scribble(context.Context) error {
	root, err := os.OpenRoot(h.tree.Dir)
	if err != nil {
		return err
	}
	defer root.Close()
	for _, name := range []string{"sdj-rehearsal.txt", ".gitignore"} {
		old, _ := root.ReadFile(name) // it need not exist
		if err := root.WriteFile(name, append([]byte("# A rehearsal by git sdj doctor.\n"), old...), 0o666); err != nil {
			return err
		}
		h.change, err = h.guard()
		if failure := asSetback(err); failure == nil || failure.reason != events.BlockNoChanges {
			break
		}
	}
	return err
}

func (h *rehearsal) merge(ctx context.Context) error {
	return h.stage.Merge(ctx, h.target.Name, worktree.Landing{
		Task: h.task.ID, Head: h.tree.Head, Base: h.tree.Base.ID, Message: h.change.message, Admit: h.admitMerge,
	}, h.queueOptions(h.target, nil))
}

func (h *rehearsal) explain(err error) string {
	if failure := asSetback(err); failure != nil {
		return withoutLogs(h.masker.Mask(failure.detail))
	}
	return h.masker.Mask(err.Error())
}

func (h *rehearsal) lacking() []string {
	if h.tree == nil || h.Repo.Root == "" {
		return nil
	}
	status, _ := h.Repo.Here().Status() // without it there is only no hint
	return slices.DeleteFunc(slices.Concat(status.Ignored, status.Untracked), func(name string) bool {
		return strings.HasPrefix(name, ".specdojo/") || gitcore.Exists(filepath.Join(h.tree.Dir, name))
	})
}

// takeOutput empties the transcript.
func (h *rehearsal) takeOutput() string {
	file, err := os.Open(h.Repo.StateDir(transcript.Name(h.project, h.task.ID)))
	if err != nil {
		return "" // no command ran
	}
	defer file.Close()
	defer os.Remove(file.Name())
	var output tail
	_ = transcript.Read(file, func(_ transcript.Section, line []byte) error { // what could be read will do
		_, err := output.Write(slices.Concat(line, []byte("\n")))
		return err
	})
	return strings.TrimSpace(output.String())
}

func (h *rehearsal) strike() error {
	return h.stage.Strike(func(project, id string) { _ = os.Remove(h.Repo.StateDir(transcript.Name(project, id))) })
}
