package doctor

import (
	"sdj/cmd/internal/config"
	"sdj/cmd/internal/forge"
)

// pullRequests asks gh what a run under `land: pr` asks before its first claim.
func (e *exam) pullRequests() []Finding {
	if e.config.Land != config.LandPR {
		return nil
	}
	remote, err := e.Repo.Remote("origin")
	if err != nil {
		return warn("add it, or name another with `git sdj run --remote NAME`", "`land: pr` pushes to origin, and there is no such remote")
	}
	host, err := forge.New(e.Repo, remote.Name)
	if err == nil {
		err = host.Check(e.ctx)
	}
	return orElse(failed(err), ok("gh is logged in and can read the pull requests of %s", remote.Name))
}
