package cli

import (
	_ "embed"
	"fmt"
)

var (
	//go:embed completions/git-sdj.bash
	bashScript string
	//go:embed completions/git-sdj.fish
	fishScript string
	//go:embed completions/_git-sdj
	zshFunction string
	//go:embed completions/_git_sdj
	zshFunctionForGit string
)

// zshScript works both when it is sourced and as a file on fpath.
const zshScript = `#compdef git-sdj
_git-sdj() {
%s}
_git_sdj() {
%s}
if [[ $funcstack[1] == _git-sdj ]]; then _git-sdj "$@"; else compdef _git-sdj git-sdj; fi
`

type completionCmd struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (*completionCmd) Help() string {
	return `It completes commands, flags and task ids, after git sdj and git-sdj. The .deb and make install set it up; otherwise add one of these lines to your shell's start-up file.

Examples:

	eval "$(git sdj completion bash)"
	eval "$(git sdj completion zsh)"
	git sdj completion fish | source`
}

func (c *completionCmd) Run(app *App) (err error) {
	switch c.Shell {
	case "bash":
		_, err = fmt.Fprint(app.Stdout, bashScript)
	case "fish":
		_, err = fmt.Fprint(app.Stdout, fishScript)
	default:
		_, err = fmt.Fprintf(app.Stdout, zshScript, zshFunction, zshFunctionForGit)
	}
	return err
}
