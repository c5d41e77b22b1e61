package cli

import (
	"fmt"
	"io"
	"runtime/debug"
)

type versionCmd struct{}

func (*versionCmd) Run(app *App) error {
	type build struct {
		Version string `json:"version"`
	}
	data := build{"unknown"}
	if info, ok := debug.ReadBuildInfo(); ok {
		data.Version = info.Main.Version
	}
	return output(app, data, func(w io.Writer, b build) { fmt.Fprintln(w, "git sdj", b.Version) })
}
