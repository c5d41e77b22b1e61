package doctor

import (
	"crypto/rand"
	"os"
	"path/filepath"

	"sdj/cmd/internal/config"
	"sdj/protect/confine"
)

// sandbox has a confined shell write to its own directory, and then to the repository's.
func (e *exam) sandbox() []Finding {
	const unconfined = "SEC-001: agents and checks can write wherever you can, because "
	switch err := confine.Available(); {
	case e.sandboxErr != nil:
		return failed(e.sandboxErr)
	case e.config.Sandbox.Mode == config.SandboxOff:
		return warn("remove that setting from "+config.DefaultsFile, unconfined+"sandbox.mode is off")
	case err != nil:
		return warn("run in a container or a virtual machine that you can spare", unconfined+"%v", err)
	}
	forbidden := filepath.Join(e.Repo.CommonDir, "sdj-probe-"+rand.Text())
	exit, output, err := e.probe.Run(e.ctx, "", "", "/bin/sh", "-c", `echo > allowed || exit 1; echo > "$1"; exit 0`, "sh", forbidden)
	if os.Remove(forbidden) == nil {
		return fail("run no agents on this system unattended", "SEC-001: a confined process wrote to %s", e.Repo.CommonDir)
	}
	if problem := describe(exit, err); problem != "" {
		found := fail("check that the temporary directory can be written, or set sandbox.mode to off in "+config.DefaultsFile, "a confined shell %s", problem)
		found[0].Output = output
		return found
	}
	return ok("a confined process could write its own directory, and not the repository's")
}
