package worktree

import (
	"errors"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"sdj/gitcore"
)

// Item is something that a Collector removed or kept.
type Item struct {
	Task    string `json:"task,omitempty"` // project/id
	Path    string `json:"path,omitempty"`
	Branch  string `json:"branch,omitempty"`
	Reason  string `json:"reason"`
	Discard string `json:"discard,omitempty"` // the shell command that removes it all the same
}

// Collector removes what is merged or can be made again, and lists the rest.
type Collector struct {
	DryRun  bool   `json:"dry_run"`
	Removed []Item `json:"removed"`
	Kept    []Item `json:"kept"`
}

// NewCollector returns a Collector that has done nothing yet.
func NewCollector(dryRun bool) *Collector {
	return &Collector{DryRun: dryRun, Removed: []Item{}, Kept: []Item{}}
}

// remove lists a failure as a reason to keep, so that the rest still goes.
func (g *Collector) remove(item Item, remove func() error) {
	if !g.DryRun {
		if err := remove(); err != nil {
			item.Reason = "it could not be removed: " + err.Error()
			g.Kept = append(g.Kept, item)
			return
		}
	}
	g.Removed = append(g.Removed, item)
}

// removeAt deletes the worktree, or what a crash left of one, in a place that is ours alone.
func (g *Collector) removeAt(m *Manager, dir, reason string) {
	g.remove(Item{Path: dir, Reason: reason}, func() error { return errors.Join(m.deleteAt(dir), gitcore.RemoveAll(dir)) })
}

// Shared removes what belongs to no task: benches that no queue is using, the
// pool, entries of worktrees that are gone, and temporary objects.
func (g *Collector) Shared(m *Manager) error {
	for _, name := range namesIn(filepath.Join(m.home, benchesName)) {
		if err := g.bench(m, name); err != nil {
			return err
		}
	}
	g.rehearsal(m)
	saved := m.repo.StateDir(SavedDir)
	if files, _ := fs.Glob(os.DirFS(saved), "*/*/*"); len(files) > 0 { // the pattern is valid
		g.Kept = append(g.Kept, Item{Path: saved, Reason: "it holds files that --in-place has saved", Discard: "rm -r " + gitcore.ShellWord(saved)})
	}
	for _, path := range m.repo.AbandonedObjects() {
		g.remove(Item{Path: path, Reason: "a temporary object"}, func() error { return os.Remove(path) })
	}
	lock, err := m.lockPool()
	if err != nil {
		return err
	}
	defer lock.Close()
	for _, name := range namesIn(m.poolDir()) {
		if strings.HasPrefix(name, sparePrefix) {
			g.removeAt(m, filepath.Join(m.poolDir(), name), "a spare worktree")
		}
	}
	if !g.DryRun {
		m.removeEmptyDirs()
	}
	return g.staleEntries(m)
}

// removeEmptyDirs needs the pool's lock, under which worktrees move into them.
func (m *Manager) removeEmptyDirs() {
	for _, group := range []string{filepath.Join(m.home, borrowedName), m.home} {
		for _, name := range namesIn(group) {
			_ = syscall.Rmdir(filepath.Join(group, name)) // refuses files, links and what is not empty
		}
		if slices.Equal(namesIn(group), []string{".gitignore"}) {
			_ = os.Remove(filepath.Join(group, ".gitignore"))
		}
		_ = syscall.Rmdir(group)
	}
}

func (g *Collector) bench(m *Manager, name string) error {
	dir := filepath.Join(m.home, benchesName, name)
	target, _ := url.PathUnescape(name)
	lock, err := m.repo.TryLock(bench{dir: dir}.lockName())
	if errors.Is(err, gitcore.ErrBusy) {
		g.Kept = append(g.Kept, Item{Path: dir, Reason: "a runner is landing on " + target})
		return nil
	} else if err != nil {
		return err
	}
	defer lock.Close()
	g.removeAt(m, dir, "the worktree in which merges into "+target+" are checked")
	return nil
}

func (g *Collector) rehearsal(m *Manager) {
	stage := m.Rehearsal()
	if !gitcore.Exists(stage.home) {
		return
	}
	if lock, err := m.LockRehearsal(); err == nil {
		defer lock.Close()
		g.remove(Item{Path: stage.home, Reason: "the worktrees of an interrupted rehearsal"}, func() error { return stage.Strike(func(string, string) {}) })
	}
}

// staleEntries forgets those of our worktrees that no directory points at. One
// that a crash caught in a move, or that the user moved, is still pointed at.
func (g *Collector) staleEntries(m *Manager) error {
	all, err := m.repo.Worktrees()
	for _, c := range all {
		if !strings.HasPrefix(c.Dir, m.home+"/") || !strings.HasPrefix(filepath.Base(c.GitDir), sparePrefix) ||
			gitcore.Exists(c.Dir) || gitcore.Exists(filepath.Join(c.GitDir, "locked")) || m.pointsAt(c.GitDir) {
			continue
		}
		g.remove(Item{Path: c.GitDir, Reason: "the entry of " + c.Dir + ", which is gone"}, c.Forget)
	}
	return err
}

func (m *Manager) pointsAt(gitDir string) bool {
	for _, group := range []string{m.home, filepath.Join(m.home, borrowedName)} {
		for _, project := range namesIn(group) {
			if slices.ContainsFunc(namesIn(filepath.Join(group, project)), func(id string) bool {
				return m.repo.Checkout(filepath.Join(group, project, id), gitDir).Linked()
			}) {
				return true
			}
		}
	}
	return false
}

// Remains lists the ids of the tasks that have a worktree or a branch.
func (m *Manager) Remains() ([]string, error) {
	ids := slices.Concat(namesIn(filepath.Join(m.home, m.Project)), namesIn(m.borrowedDir()))
	prefix := gitcore.BranchRef(Branch(m.Project, ""))
	refs, err := m.repo.Refs(prefix)
	for _, ref := range refs {
		ids = append(ids, strings.TrimPrefix(ref.Name, prefix))
	}
	slices.Sort(ids)
	return slices.DeleteFunc(slices.Compact(ids), func(id string) bool {
		return gitcore.Exists(filepath.Join(m.Rehearsal().home, m.Project, id))
	}), err
}
