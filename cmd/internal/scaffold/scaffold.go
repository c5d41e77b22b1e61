// Package scaffold writes a first configuration from what a checkout and the
// machine show. It never changes a file that exists.
package scaffold

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"unicode"

	"sdj/cmd/internal/agent"
	"sdj/cmd/internal/config"
	"sdj/gitcore"
	"sdj/protect/confine"
	"sdj/worktree"
)

// Options is what Git knows about the checkout, and what the user asked for.
type Options struct {
	Root    string
	Branch  string           // empty when HEAD is detached
	User    gitcore.Identity // zero when Git has none
	Ignored []string         // ignored files, relative to Root
	// IncludeEnv accepts the offer of .env files. It is not the default, because
	// agents can read whatever is copied into their worktrees.
	IncludeEnv bool
}

// Inspect asks Git about the current checkout.
func Inspect(repo *gitcore.Repo) (o Options, err error) {
	if err := config.RequireCheckout(repo); err != nil {
		return o, err
	}
	o.Root = repo.Root
	if o.Branch, err = repo.Here().Branch(); err != nil {
		return o, err
	}
	// Without an identity no human is listed; the first write to the ledger asks for one.
	o.User, _ = repo.Identity()
	status, err := repo.Here().Status()
	o.Ignored = status.Ignored
	return o, err
}

// Report says what was done and what is left to the user.
type Report struct {
	Created  []string `json:"created"`
	Kept     []string `json:"kept"`
	Agents   []string `json:"agents"` // the CLIs on PATH
	Setup    []string `json:"setup"`  // as detected, whether or not written
	Verify   []string `json:"verify"`
	EnvFiles []string `json:"env_files"`
	Next     []string `json:"next"`
}

// Init writes the files that are missing.
func Init(o Options) (Report, error) {
	found := detect(project{os.DirFS(o.Root)})
	r := Report{
		Created: []string{}, Kept: []string{}, Next: []string{},
		Setup: append([]string{}, found.setup...), Verify: append([]string{}, found.verify...),
		Agents: installedAgents(), EnvFiles: EnvFiles(o.Ignored),
	}
	files := [][2]string{
		{config.MembersFile, renderMembers(o.User, r.Agents)},
		{config.DefaultsFile, renderDefaults(o.Branch, found)},
	}
	if o.IncludeEnv && len(r.EnvFiles) > 0 {
		files = append(files, [2]string{worktree.IncludeFile, "/" + strings.Join(r.EnvFiles, "\n/") + "\n"})
	}
	for _, file := range files {
		switch name, err := file[0], create(filepath.Join(o.Root, file[0]), file[1]); {
		case errors.Is(err, fs.ErrExist):
			r.Kept = append(r.Kept, name)
		case err != nil:
			return r, fmt.Errorf("write %s: %w", name, err)
		default:
			r.Created = append(r.Created, name)
		}
	}
	r.advise(o.Root)
	return r, nil
}

func installedAgents() []string {
	return slices.DeleteFunc(agent.Builtins(), func(name string) bool {
		_, err := confine.LookPath(name)
		return err != nil
	})
}

// EnvFiles picks the .env files from a list of ignored files.
func EnvFiles(ignored []string) []string {
	files := []string{}
	for _, file := range ignored {
		name := path.Base(file)
		// A name with pattern or control characters cannot be listed as it is.
		odd := strings.ContainsAny(file, `*?[\`) || strings.ContainsFunc(file, unicode.IsControl)
		if !odd && !strings.HasSuffix(file, "/") && (name == ".env" || strings.HasPrefix(name, ".env.")) {
			files = append(files, file)
		}
	}
	return files
}

// advise judges the configuration as it now is, kept files included.
func (r *Report) advise(root string) {
	say := func(format string, args ...any) { r.Next = append(r.Next, fmt.Sprintf(format, args...)) }
	if _, err := os.Lstat(filepath.Join(root, worktree.IncludeFile)); err != nil && len(r.EnvFiles) > 0 {
		say("ignored files do not reach a task's worktree. If the checks need %s, run `git sdj init --include-env` "+
			"to list them in %s; agents can then read them", strings.Join(r.EnvFiles, ", "), worktree.IncludeFile)
	}
	optional := len(r.Next)
	cfg, err := config.Load(root)
	if err != nil {
		say("the configuration needs a fix: %v", err)
		return
	}
	if !slices.ContainsFunc(cfg.Members, func(m config.Member) bool { return m.Type == config.Agent }) {
		say("no agent is listed: install an agent CLI (%s) or write a script, and add it to %s", strings.Join(agent.Builtins(), ", "), config.MembersFile)
	}
	if cfg.Verify == nil && len(r.Verify) == 0 {
		say("no test command was found: set verify in %s before the first run", config.DefaultsFile)
	} else if cfg.Verify == nil {
		say("nothing checks the work yet: add `verify: %s` to %s", list(r.Verify), config.DefaultsFile)
	}
	if len(r.Next) == optional {
		say("next: `git sdj doctor --rehearse` tries the checks and hooks in a fresh worktree, without an agent")
	}
}

// create fails with fs.ErrExist rather than replace or follow anything at file,
// and leaves no part of a file behind.
func create(file, content string) error {
	if err := os.MkdirAll(filepath.Dir(file), 0o777); err != nil {
		return gitcore.Invalid("cannot make its directory (%s); move what is in the way", err.Error())
	}
	f, err := os.OpenFile(file, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	_, err = f.WriteString(content)
	if err = errors.Join(err, f.Close()); err != nil {
		return errors.Join(err, os.Remove(file))
	}
	return nil
}
