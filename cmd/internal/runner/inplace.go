package runner

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/oklog/ulid/v2"

	"sdj/gitcore"
	"sdj/protect"
	"sdj/protect/confine"
	"sdj/worktree"
)

// In the user's checkout, an agent's change to a protected file would be in
// force at once, as the next run's checks or the user's next hook. So those
// files are copied beforehand, and put back (SEC-002).

// deposit is the protected files of a checkout before an agent began there.
type deposit struct {
	Root    string              `json:"root"`
	Project string              `json:"project"`
	Task    string              `json:"task"`
	Files   protect.Fingerprint `json:"files"`
	Head    gitcore.OID         `json:"head"`
	Since   time.Time           `json:"since"`
	dir     string
}

const (
	depositsDir = worktree.SavedDir + "/.deposits"
	depositNote = "deposit.json"
)

func (j *job) editInPlace(work func(dir string) error) error {
	d, err := j.deposit()
	if err != nil {
		return err
	}
	stop := d.pulse().Beat()
	err = j.tree.InPlace(func() error { return work(j.Repo.Root) })
	stop()
	d.Since = time.Now() // it is alive, even if the machine has slept
	touched, backErr := j.redeem(d)
	if len(touched) == 0 || backErr != nil {
		return errors.Join(err, backErr)
	}
	j.say(PhaseNotice, "%s", d.explain(touched))
	if asSetback(err) != nil {
		return err
	}
	return protectedSetback(touched) // ignored files are not copied, so the guards would miss them
}

func (j *job) deposit() (d deposit, err error) {
	d = deposit{Root: j.Repo.Root, Project: j.project, Task: j.task.ID, dir: j.Repo.StateDir(depositsDir, ulid.Make().String())}
	d.Since = time.Now()
	if d.Head, err = j.Repo.Resolve("HEAD"); err != nil {
		return d, err
	}
	if d.Files, err = j.protected.Scan(d.Root); err != nil {
		return d, err
	}
	if err := worktree.CopyFiles(d.Root, filepath.Join(d.dir, "yours"), slices.Collect(maps.Keys(d.Files))); err != nil {
		return d, err
	}
	data, err := json.Marshal(d)
	if err != nil {
		return d, err
	}
	return d, gitcore.ReplaceFile(filepath.Join(d.dir, depositNote), data)
}

// redeem restores the files that have changed, and keeps the changed versions beside the deposit.
func (r *Runner) redeem(d deposit) (touched []string, err error) {
	now, err := r.protected.Scan(d.Root)
	if err != nil {
		return nil, err
	}
	if touched, err = r.withoutUsersOwn(d, protect.Changed(d.Files, now)); err != nil {
		return nil, err
	}
	if len(touched) == 0 {
		return nil, gitcore.RemoveAll(d.dir)
	}
	present := slices.DeleteFunc(slices.Clone(touched), func(name string) bool { _, there := now[name]; return !there })
	if err := worktree.CopyFiles(d.Root, d.changed(), present); err != nil {
		return nil, err
	}
	if err := worktree.CopyFiles(filepath.Join(d.dir, "yours"), d.Root, touched); err != nil {
		return nil, err
	}
	return touched, errors.Join(os.Remove(filepath.Join(d.dir, depositNote)), gitcore.RemoveAll(filepath.Join(d.dir, "yours")))
}

// withoutUsersOwn leaves out the files that were changed after a crash, and those that a commit, a pull or a switch has brought.
func (r *Runner) withoutUsersOwn(d deposit, changed []string) ([]string, error) {
	changed = slices.DeleteFunc(changed, d.pulse().AfterDeath(d.Since, d.Root))
	if head, err := r.Repo.Resolve("HEAD"); err != nil || head == d.Head || len(changed) == 0 {
		return changed, err
	}
	status, err := r.Repo.Here().Status()
	dirty := slices.Concat(status.Changed, status.Deleted, status.Staged, status.Ignored)
	return slices.DeleteFunc(changed, func(path string) bool {
		return !slices.ContainsFunc(dirty, func(other string) bool { return confine.Contains(filepath.Clean(other), path) })
	}), err
}

func (d deposit) pulse() worktree.Pulse { return worktree.Pulse(filepath.Join(d.dir, "pulse")) }

func (d deposit) changed() string { return filepath.Join(d.dir, "changed") }

func (d deposit) explain(touched []string) string {
	return fmt.Sprintf("put back %s in your checkout; the changed versions are in %s", worktree.List(touched), d.changed())
}

// settleDeposits puts back what a killed runner could not. This command may
// have read an agent's configuration already, and so must not go on.
func (r *Runner) settleDeposits() error {
	entries, _ := os.ReadDir(r.Repo.StateDir(depositsDir)) // there is none before the first --in-place
	for _, entry := range entries {
		d := deposit{dir: r.Repo.StateDir(depositsDir, entry.Name())}
		data, _ := os.ReadFile(filepath.Join(d.dir, depositNote)) // a settled one has no note
		if json.Unmarshal(data, &d) != nil || d.Root != r.Repo.Root {
			continue
		}
		touched, err := r.settleDeposit(d)
		if err != nil {
			return err
		}
		if len(touched) > 0 {
			return gitcore.Refuse("SEC-002", "a run with --in-place was killed after protected files had changed; %s. Repeat the command", d.explain(touched))
		}
	}
	return nil
}

func (r *Runner) settleDeposit(d deposit) ([]string, error) {
	task, err := LockTask(r.Repo, d.Project, d.Task)
	if errors.Is(err, gitcore.ErrBusy) {
		return nil, nil // its runner is alive
	} else if err != nil {
		return nil, err
	}
	defer task.Close()
	agents, err := r.Repo.Lock(processesLock(d.Project, d.Task))
	if err != nil {
		return nil, err
	}
	defer agents.Close()
	return r.redeem(d)
}
