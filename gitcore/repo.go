// Package gitcore is the only place that starts git. It offers objects, refs,
// merges and checkouts as typed calls, so that no caller parses Git's output.
package gitcore

import (
	"bytes"
	"context"
	"os"
	"path/filepath"
	"strings"
	"sync"
)

// Repo is a repository as seen from one directory. It is safe for concurrent use.
type Repo struct {
	Root      string // the top of the user's checkout; empty when there is none
	GitDir    string // that checkout's own Git directory
	CommonDir string // the Git directory that all worktrees share

	objectFormat string
	reader       coprocess
	updater      coprocess
	author       func() (Identity, error)
	committer    func() (Identity, error)
	settings     func() (Config, error)
}

// Open finds the repository around dir, as git itself would.
func Open(dir string) (*Repo, error) {
	find := command{dir: dir, args: []string{
		"rev-parse", "--show-object-format", "--path-format=absolute",
		// An unknown word is echoed, which separates paths that may hold newlines.
		"--git-common-dir", separator, "--git-dir", separator, "--show-toplevel",
	}}
	for _, name := range []string{"GIT_DIR", "GIT_WORK_TREE"} {
		if value := os.Getenv(name); value != "" {
			find = find.setenv(name + "=" + value)
		}
	}
	out, err := find.once(context.Background())
	format, rest, _ := bytes.Cut(out, []byte("\n"))
	paths := strings.Split(string(rest), "\n"+separator+"\n")
	if len(paths) != 3 { // only --show-toplevel may fail, in a bare repository
		if stderrHas(err, "not a git repository") {
			return nil, Invalid("not inside a Git repository; change to one, or create one with `git init`")
		}
		if err == nil {
			return nil, Invalid("this git is too old; install Git 2.38 or newer")
		}
		return nil, err
	}
	return newRepo(strings.TrimSuffix(paths[2], "\n"), paths[1], paths[0], string(format)), nil
}

const separator = "--sdj-separator"

func newRepo(root, gitDir, commonDir, objectFormat string) *Repo {
	r := &Repo{Root: root, GitDir: gitDir, CommonDir: commonDir, objectFormat: objectFormat}
	r.reader.command = r.git("cat-file", "--batch-command", "--buffer")
	r.updater.command = r.git("update-ref", "-m", "sdj", "--stdin")
	r.author = sync.OnceValues(func() (Identity, error) { return r.identity("GIT_AUTHOR_IDENT") })
	r.committer = sync.OnceValues(func() (Identity, error) { return r.identity("GIT_COMMITTER_IDENT") })
	r.settings = sync.OnceValues(r.readConfig)
	return r
}

// Close ends the git processes that the repository keeps open.
func (r *Repo) Close() {
	r.reader.close()
	r.updater.close()
}

// StateDir is a path below sdj/ in the common Git directory, where local
// caches, locks and transcripts live.
func (r *Repo) StateDir(elem ...string) string {
	return filepath.Join(append([]string{r.CommonDir, "sdj"}, elem...)...)
}

// git is a bookkeeping command that needs no working files.
func (r *Repo) git(args ...string) command {
	return command{dir: r.CommonDir, global: append([]string{"--git-dir=" + r.GitDir}, bookkeeping...), args: args}
}

// asUser is a command that sees the configuration exactly as the user's git does.
func (r *Repo) asUser(args ...string) command {
	return command{dir: r.CommonDir, global: []string{"--git-dir=" + r.GitDir}, args: args}
}
