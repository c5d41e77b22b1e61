// Package forge opens and reads pull requests through gh, the GitHub CLI. It
// has no call that merges, approves or closes one.
package forge

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"sdj/gitcore"
	"sdj/protect/confine"
)

const (
	callTimeout = time.Minute
	exitNoLogin = 4 // see `gh help exit-codes`
)

// Forge is the repository behind one remote.
type Forge struct {
	dir     string
	environ []string
}

// New starts nothing.
func New(repo *gitcore.Repo, remote string) (Forge, error) {
	config, err := repo.Config()
	environ := slices.DeleteFunc(gitcore.ScrubEnv(os.Environ()), func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return name == "GH_FORCE_TTY" || name == "CLICOLOR_FORCE" // either would colour the JSON
	})
	environ = append(environ, "GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1")
	return Forge{dir: repo.Root, environ: append(environ, chooseRemote(config, remote)...)}, err
}

// chooseRemote is the Git settings, as variables, that have gh take this remote
// over one named upstream or chosen by `gh repo set-default`. GH_REPO would do
// that too, but gh resolves no host alias in it, and reads only some SSH addresses.
func chooseRemote(config gitcore.Config, remote string) (environ []string) {
	const twin = "remote.sdj-forge." // gh cannot choose a remote with a dot in its name
	set := func(key, value string) {
		n := len(environ) / 2
		environ = append(environ, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", n, key), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", n, value))
	}
	set(twin+"gh-resolved", "base")
	for _, e := range config {
		if e.Key == "remote."+remote+".url" {
			set(twin+"url", e.Value)
		} else if strings.HasSuffix(e.Key, ".gh-resolved") {
			set(e.Key, "")
		}
	}
	return append(environ, fmt.Sprint("GIT_CONFIG_COUNT=", len(environ)/2))
}

// Check proves that gh is installed, is logged in and can read the repository.
func (f Forge) Check(ctx context.Context) error {
	_, err := f.list(ctx, "--limit=1")
	if err != nil && ctx.Err() == nil {
		return gitcore.Invalid("`land: pr` needs a working gh: %v", err)
	}
	return err
}

// gh runs unconfined: it is the user's own program, and needs their login.
func (f Forge) gh(ctx context.Context, stdin string, args ...string) ([]byte, error) {
	limited, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	var stdout, stderr bytes.Buffer
	exit, err := confine.Run(limited, confine.Command{
		Argv: append([]string{"gh"}, args...), Dir: f.dir, Env: f.environ,
		Stdin: strings.NewReader(stdin), Stdout: &stdout, Stderr: &stderr,
	})
	call := "gh " + strings.Join(args[:2], " ")
	_, notStarted := errors.AsType[*confine.StartError](err)
	switch {
	case notStarted:
		return nil, fmt.Errorf("%w; install the GitHub CLI, then run `gh auth login`", err)
	case err != nil && ctx.Err() == nil && limited.Err() != nil:
		return nil, fmt.Errorf("`%s` gave no answer within %v; check the connection", call, callTimeout)
	case err != nil:
		return nil, err
	case exit == exitNoLogin:
		return nil, errors.New("gh is not logged in; run `gh auth login`, or set GH_TOKEN")
	case exit != 0:
		return nil, fmt.Errorf("`%s` failed: %.2000s", call, strings.TrimSpace(stderr.String()))
	}
	return stdout.Bytes(), nil
}

func query[T any](ctx context.Context, f Forge, args ...string) (answer T, err error) {
	out, err := f.gh(ctx, "", append(args, "--json="+fields)...)
	if err != nil {
		return answer, err
	}
	if err := json.Unmarshal(out, &answer); err != nil {
		return answer, fmt.Errorf("gh did not answer in JSON: %w", err)
	}
	return answer, nil
}
