// Package testrepo makes throw-away repositories for tests, in an environment
// that holds nothing of the developer's Git setup or of an agent that runs the tests.
package testrepo

import (
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"sdj/gitcore"
)

// Env is a complete environment around the given home directory. The identity
// lives here, never in a configuration file (GIT-004).
func Env(home string) []string {
	env := []string{
		"PATH=" + os.Getenv("PATH"),
		"HOME=" + home,
		"LC_ALL=C",
		"GIT_CONFIG_NOSYSTEM=1",
		"GIT_AUTHOR_NAME=Tester", "GIT_AUTHOR_EMAIL=tester@example.com",
		"GIT_COMMITTER_NAME=Tester", "GIT_COMMITTER_EMAIL=tester@example.com",
	}
	// SDJ_TEST_REF_FORMAT and SDJ_TEST_HASH choose the formats of new repositories.
	for _, format := range []string{"REF_FORMAT", "HASH"} {
		if value := os.Getenv("SDJ_TEST_" + format); value != "" {
			env = append(env, "SDJ_TEST_"+format+"="+value, "GIT_DEFAULT_"+format+"="+value)
		}
	}
	return env
}

// isolated says that Main has replaced the process's environment.
var isolated bool

// Main runs a package's tests with Env as the environment of the process, which
// the code under test hands to git. Call it from TestMain.
func Main(m *testing.M) {
	home, err := os.MkdirTemp("", "sdj-home-")
	if err != nil {
		panic(err)
	}
	defer os.RemoveAll(home)
	env := append(Env(home), "TMPDIR="+os.TempDir())
	os.Clearenv()
	for _, entry := range env {
		name, value, _ := strings.Cut(entry, "=")
		if err := os.Setenv(name, value); err != nil {
			panic(err)
		}
	}
	isolated = true
	m.Run()
}

// Repo is a repository on the branch main. A method that fails ends the test.
type Repo struct {
	Dir string
	t   testing.TB
	env []string // nil for the process's own
}

// In is a directory whose commands run in env, for a package that cannot use Main.
// It need not be a repository yet.
func In(t testing.TB, dir string, env []string) *Repo { return &Repo{Dir: dir, t: t, env: env} }

// Empty makes a repository without commits, passing initArgs to `git init`. It
// has a parent directory of its own, where task worktrees can go.
func Empty(t testing.TB, initArgs ...string) *Repo {
	t.Helper()
	if !isolated {
		t.Fatal("this package needs: func TestMain(m *testing.M) { testrepo.Main(m) }")
	}
	parent, err := filepath.EvalSymlinks(t.TempDir())
	r := &Repo{Dir: filepath.Join(parent, "repo"), t: t}
	r.check(err)
	r.check(os.Mkdir(r.Dir, 0o755))
	r.Git(append([]string{"init", "-q", "-b", "main"}, initArgs...)...)
	return r
}

// New is Empty with a first commit, which holds README.md.
func New(t testing.TB, initArgs ...string) *Repo {
	t.Helper()
	r := Empty(t, initArgs...)
	r.Write("README.md", "A test repository.\n")
	r.Commit("Start")
	return r
}

// At is the same repository seen from another directory, such as a linked worktree.
func (r *Repo) At(dir string) *Repo { return In(r.t, dir, r.env) }

// Open returns a handle that is closed with the test.
func (r *Repo) Open() *gitcore.Repo {
	r.t.Helper()
	repo, err := gitcore.Open(r.Dir)
	r.check(err)
	r.t.Cleanup(repo.Close)
	return repo
}

// Git runs git and returns its standard output without the final newline.
func (r *Repo) Git(args ...string) string {
	r.t.Helper()
	return r.Run("git", args...)
}

// Shell runs a script with `sh -e`, and returns as Git does.
func (r *Repo) Shell(script string) string {
	r.t.Helper()
	return r.Run("sh", "-ec", script)
}

// Commit commits all changes and returns the commit's id.
func (r *Repo) Commit(message string) string {
	r.t.Helper()
	r.Git("add", "-A")
	r.Git("commit", "-q", "--allow-empty", "-m", message)
	return r.Git("rev-parse", "HEAD")
}

// Path is the absolute path of a file in the checkout.
func (r *Repo) Path(name string) string { return filepath.Join(r.Dir, name) }

// Write creates a file and its directories. Content that starts with #! is executable.
func (r *Repo) Write(name, content string) {
	r.t.Helper()
	mode := os.FileMode(0o644)
	if strings.HasPrefix(content, "#!") {
		mode = 0o755
	}
	r.check(os.MkdirAll(filepath.Dir(r.Path(name)), 0o755))
	r.check(os.WriteFile(r.Path(name), []byte(content), mode))
}

// Read returns a file's content.
func (r *Repo) Read(name string) string {
	r.t.Helper()
	content, err := os.ReadFile(r.Path(name))
	r.check(err)
	return string(content)
}

// Run runs any program, and returns as Git does.
func (r *Repo) Run(program string, args ...string) string {
	r.t.Helper()
	var stderr strings.Builder
	cmd := exec.Command(program, args...)
	cmd.Dir, cmd.Env, cmd.Stderr = r.Dir, r.env, &stderr
	out, err := cmd.Output()
	if err != nil {
		r.t.Fatalf("in %s, %s %q: %v\n%s%s", r.Dir, program, args, err, out, &stderr)
	}
	return strings.TrimSuffix(string(out), "\n")
}

func (r *Repo) check(err error) {
	r.t.Helper()
	if err != nil {
		r.t.Fatal(err)
	}
}
