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
	// Among several remotes gh prefers one named upstream. A sole remote is left
	// to gh, which then also resolves SSH host aliases.
	key := "remote." + remote + ".url"
	if os.Getenv("GH_REPO") == "" && slices.ContainsFunc(config, func(e gitcore.ConfigEntry) bool {
		return e.Key != key && strings.HasPrefix(e.Key, "remote.") && strings.HasSuffix(e.Key, ".url")
	}) {
		environ = append(environ, "GH_REPO="+config.Get(key))
	}
	return Forge{dir: repo.Root, environ: environ}, err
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
