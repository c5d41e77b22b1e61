package cli

import (
	"fmt"
	"io"
	"runtime/debug"
)

// version is set by the Makefile.
var version string

// buildVersion is otherwise what Go stamps: the tag, or the commit's time and hash.
func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" {
		return info.Main.Version
	}
	return version
}

type versionCmd struct{}

func (*versionCmd) Help() string {
	return `Example:

	git sdj version`
}

func (*versionCmd) Run(app *App) error {
	type build struct {
		Version string `json:"version"`
	}
	return output(app, build{buildVersion()}, func(w io.Writer, b build) { fmt.Fprintln(w, "git sdj", b.Version) })
}
