package gitcore

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

const shadowName = "sdj-shadow"

// Shadow is a throw-away Git directory that stands in for a worktree's own
// while code that we do not control runs there. It shows the repository's
// objects, refs, settings and hooks, but whatever is written to it (a hook
// installed, a stash, a setting) reaches nothing shared.
type Shadow struct {
	Dir string

	checkout Checkout
	branch   string
	config   string
}

// Shadow points the worktree at a new Shadow, which starts from this
// Checkout's index, until Close.
func (c Checkout) Shadow() (*Shadow, error) {
	s := &Shadow{Dir: filepath.Join(c.GitDir, shadowName), checkout: c}
	if err := RemoveAll(s.Dir); err != nil {
		return nil, err
	}
	files := map[string]string{"objects/info/alternates": quote(filepath.Join(c.repo.CommonDir, "objects")) + "\n"}
	if err := errors.Join(s.addRefs(files), s.addSettings(files)); err != nil {
		return nil, err
	}
	s.addCopies(files)
	for _, dir := range []string{"objects/info", "refs/heads", "hooks", "info"} {
		if err := os.MkdirAll(filepath.Join(s.Dir, dir), 0o777); err != nil {
			return nil, err
		}
	}
	for name, content := range files {
		mode := os.FileMode(0o666)
		if strings.HasPrefix(name, "hooks/") {
			mode = 0o777
		}
		if err := os.WriteFile(filepath.Join(s.Dir, name), []byte(content), mode); err != nil {
			return nil, err
		}
	}
	if err := CopyIndex(cmp.Or(c.index, filepath.Join(c.GitDir, "index")), filepath.Join(s.Dir, "index")); err != nil {
		return nil, err
	}
	return s, c.pointAt(s.Dir)
}

func (s *Shadow) addRefs(files map[string]string) (err error) {
	c := s.checkout
	refs, err := c.repo.Refs("refs/heads", "refs/tags", "refs/remotes")
	if err != nil {
		return err
	}
	var packed strings.Builder
	for _, ref := range refs {
		fmt.Fprintf(&packed, "%s %s\n", ref.ID, ref.Name)
	}
	files["packed-refs"] = packed.String()
	if s.branch, err = c.Branch(); err != nil || s.branch != "" {
		files["HEAD"] = "ref: " + BranchRef(s.branch) + "\n"
		return err
	}
	head, err := c.repo.Resolve(c.HeadRef())
	files["HEAD"] = string(head) + "\n"
	return err
}

func (s *Shadow) addSettings(files map[string]string) error {
	repo := s.checkout.repo
	author, authorErr := repo.Identity()
	config, configErr := repo.Config()
	hooks, hooksErr := s.checkout.hooks()
	if err := errors.Join(authorErr, configErr, hooksErr); err != nil {
		return err
	}
	s.config = fmt.Sprintf(`[core]
repositoryformatversion = 1
[extensions]
objectformat = %s
[include]
path = %s
[core]
bare = false
fsmonitor = false
[gc]
auto = 0
[maintenance]
auto = false
[user]
name = %s
email = %s
`, repo.objectFormat, quote(filepath.Join(repo.CommonDir, "config")), quote(author.Name), quote(author.Email))

	// Hooks are called where they are, since they may look for files beside
	// themselves, but an installer must not find that place.
	for name, path := range hooks {
		files["hooks/"+name] = "#!/bin/sh\nexec " + ShellWord(path) + " \"$@\"\n"
	}
	if config.Get("core.hookspath") != "" {
		s.config += "[core]\nhooksPath = " + quote(filepath.Join(s.Dir, "hooks")) + "\n"
	}
	files["config"] = s.config
	return nil
}

func (s *Shadow) addCopies(files map[string]string) {
	for _, name := range []string{"shallow", "info/exclude", "info/attributes", "info/lefthook.checksum"} {
		if data, err := os.ReadFile(filepath.Join(s.checkout.repo.CommonDir, name)); err == nil {
			files[name] = string(data)
		}
	}
	if other := s.checkout.MergeHead(); other != "" {
		files["MERGE_HEAD"] = string(other) + "\n"
	}
}

// quote suits both a configuration value and a line of the alternates file.
func quote(text string) string {
	return `"` + strings.NewReplacer(`\`, `\\`, `"`, `\"`, "\n", `\n`).Replace(text) + `"`
}

// Close points the worktree back at its own Git directory.
func (s *Shadow) Close() error {
	return errors.Join(s.checkout.pointAt(s.checkout.GitDir), RemoveAll(s.Dir))
}

// CommitCommand is the command that commits the index through the hooks, with
// the message on standard input. The caller runs it, confined, in the worktree.
func (s *Shadow) CommitCommand() []string {
	return []string{gitProgram(), "commit", "--quiet", "--allow-empty", "--no-gpg-sign", "--cleanup=whitespace", "--file=-"}
}

// ChangedSettings names the settings that were written to the Shadow.
func (s *Shadow) ChangedSettings() ([]string, error) {
	data, err := os.ReadFile(filepath.Join(s.Dir, "config"))
	if err != nil || string(data) == s.config {
		return nil, err
	}
	after, err := ParseConfig(data)
	if err != nil {
		return nil, err
	}
	before, err := ParseConfig([]byte(s.config))
	var keys []string
	for _, entry := range after {
		if !slices.Contains(before, entry) && !strings.HasPrefix(entry.Key, "lfs.") {
			keys = append(keys, entry.Key)
		}
	}
	return keys, err
}

// TakeCommit returns the commit made in the Shadow, and copies what its tree
// holds beyond the known tree into the repository. It reads the Shadow as data
// and never runs git under its configuration.
func (s *Shadow) TakeCommit(known OID) (Commit, error) {
	repo := s.checkout.repo
	tip, err := os.ReadFile(filepath.Join(s.Dir, BranchRef(s.branch)))
	if err != nil {
		return Commit{}, fmt.Errorf("find the commit that the hooks let through: %w", err)
	}
	objects := "GIT_OBJECT_DIRECTORY=" + filepath.Join(s.Dir, "objects")
	data, err := repo.git("cat-file", "commit", "--end-of-options", strings.TrimSpace(string(tip))).setenv(objects).output()
	commit := parseCommit(Object{Data: data})
	if err != nil || commit.Tree == known {
		return commit, err
	}
	pack, err := repo.git("pack-objects", "--quiet", "--revs", "--stdout").setenv(objects).
		input(fmt.Appendf(nil, "%s\n^%s\n", commit.Tree, known)).output()
	if err != nil {
		return Commit{}, err
	}
	return commit, repo.git("unpack-objects", "-q", "--strict").input(pack).run()
}
