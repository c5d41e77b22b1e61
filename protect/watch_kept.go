package protect

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"sdj/gitcore"
)

// While a process runs, its baselines are kept in a file that the runner holds
// locked. A file without a lock stands for a comparison that was never made.
// None exists between runs that ended in order, so the user is free then.
type keptBaselines struct {
	Subject   string
	Repo      []byte // a copied or moved repository has no use for the paths
	Baselines []baseline
}

// A baseline holds names as bytes, since JSON would alter those that are not UTF-8.
type baseline struct {
	GitDir  []byte // the baseline lapses with this directory
	Targets []string
	Configs []keptFile
	Roots   [][]byte
	Files   []keptFile
	Head    gitcore.OID
}

type keptFile struct {
	Name, Link, Content []byte
	Mode                fs.FileMode
	Sum                 string
	Tracked             bool
	Unreadable          string
}

const keptSuffix = ".json"

func (w *Watch) keptDir() string { return w.repo.StateDir("baselines") }

func (w *Watch) baseline(gitDir string) baseline {
	w.mu.Lock()
	defer w.mu.Unlock()
	b := baseline{GitDir: []byte(gitDir), Targets: w.opts.Targets, Head: w.files.head}
	for _, file := range w.configs {
		b.Configs = append(b.Configs, keptFile{Name: []byte(file.name), Content: file.original.content, Mode: file.original.mode, Unreadable: file.unreadable})
	}
	for _, root := range w.files.roots {
		b.Roots = append(b.Roots, []byte(root))
	}
	for name, state := range w.files.states {
		b.Files = append(b.Files, keptFile{[]byte(name), []byte(state.Link), w.files.contents[name], state.Mode, state.Sum, w.files.tracked[name], ""})
	}
	return b
}

// revive makes a Watch like w that compares with b.
func (w *Watch) revive(b baseline) (*Watch, error) {
	old := &Watch{repo: w.repo, opts: WatchOptions{b.Targets, w.opts.Masker}, subject: w.subject, files: newFileSet(w.repo)}
	old.files.head, old.files.meaning = b.Head, w.files.meaning
	for _, file := range b.Configs {
		original, err := parsedConfig{content: file.Content, mode: file.Mode}.withEntries(string(file.Name))
		if errors.Is(err, errUnparsed) {
			return nil, err
		}
		old.configs = append(old.configs, newConfigFile(string(file.Name), original, file.Unreadable))
	}
	for _, root := range b.Roots {
		old.files.roots = append(old.files.roots, string(root))
	}
	for _, file := range b.Files {
		name := string(file.Name)
		old.files.states[name], old.files.tracked[name] = FileState{file.Mode, file.Sum, string(file.Link)}, file.Tracked
		if file.Content != nil {
			old.files.contents[name] = file.Content
		}
	}
	return old, nil
}

func (w *Watch) keep(baselines ...baseline) (err error) {
	if err = os.MkdirAll(w.keptDir(), 0o777); err == nil {
		w.kept, err = writeLocked(w.keptDir(), keptBaselines{w.subject, []byte(w.repo.CommonDir), baselines})
	}
	if err != nil {
		return fmt.Errorf("keep a record of %s: %w", w.subject, err)
	}
	return nil
}

// writeLocked adds the suffix last, so that nobody finds the file unlocked or half written.
func writeLocked(dir string, kept keptBaselines) (*os.File, error) {
	file, err := os.CreateTemp(dir, "")
	if err != nil {
		return nil, err
	}
	if err = cmp.Or(syscall.Flock(int(file.Fd()), syscall.LOCK_EX|syscall.LOCK_NB), json.NewEncoder(file).Encode(kept)); err == nil {
		err = os.Rename(file.Name(), file.Name()+keptSuffix)
	}
	if err != nil {
		return nil, errors.Join(err, file.Close(), os.Remove(file.Name()))
	}
	return file, nil
}

func (w *Watch) dropKept() {
	if w.kept != nil {
		_ = os.Remove(w.kept.Name() + keptSuffix) // else the next run compares once more
		w.kept.Close()
		w.kept = nil
	}
}

// checkAbandoned makes the comparisons that dead runners left on w's subject.
// Like a run that a change has stopped, it tells of each difference once.
func (w *Watch) checkAbandoned() error {
	entries, _ := os.ReadDir(w.keptDir()) // missing before the first run
	var settled, differences []string
	for _, entry := range entries {
		name := filepath.Join(w.keptDir(), entry.Name())
		if baselines, abandoned := w.readAbandoned(name); abandoned {
			found, err := w.differencesFrom(baselines)
			if err != nil {
				return err
			}
			settled, differences = append(settled, name), append(differences, found...)
		}
	}
	for _, name := range settled {
		_ = os.Remove(name) // another runner may have been quicker
	}
	if len(differences) == 0 {
		return nil
	}
	slices.Sort(differences)
	return gitcore.Refuse("GIT-004", "an earlier run was killed while an agent or a check ran, and since then %s\n"+
		"If you made the change yourself, repeat the command: it is reported only once", strings.Join(slices.Compact(differences), "\n"))
}

// readAbandoned finds no baselines in a file that a power cut has damaged.
func (w *Watch) readAbandoned(name string) (baselines []baseline, abandoned bool) {
	file, err := os.Open(name)
	if err != nil {
		return nil, false
	}
	defer file.Close()
	if !strings.HasSuffix(name, keptSuffix) || syscall.Flock(int(file.Fd()), syscall.LOCK_SH|syscall.LOCK_NB) != nil {
		return nil, false
	}
	var kept keptBaselines
	if json.NewDecoder(file).Decode(&kept) != nil || string(kept.Repo) != w.repo.CommonDir {
		return nil, true
	}
	return kept.Baselines, kept.Subject == w.subject
}

func (w *Watch) differencesFrom(baselines []baseline) (differences []string, err error) {
	for _, b := range baselines {
		if !gitcore.Exists(string(b.GitDir)) {
			continue
		}
		old, err := w.revive(b)
		if err != nil {
			return nil, err
		}
		difference, err := old.Check()
		if err != nil {
			return nil, err
		}
		if difference != nil {
			differences = append(differences, difference.String())
		}
	}
	return differences, nil
}
