package config

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sdj/gitcore"
	"sdj/hooks"
	"sdj/protect"
)

// ProtectedPaths is the fixed list with what this checkout adds (SEC-002).
// The scripts of the other commands are protected like those of the checks.
func (d *Defaults) ProtectedPaths(at gitcore.Location, hooksDir string, others ...Command) (*protect.Paths, error) {
	options := protect.PathOptions{Extra: d.ProtectGlobs(), Root: at.Root}
	for _, command := range slices.Concat(d.Setup, d.Verify, []Command{d.Notify}, others) {
		options.Commands = append(options.Commands, command)
	}
	if relative, err := filepath.Rel(at.Root, hooksDir); err == nil && !strings.HasPrefix(hooksDir, at.CommonDir+"/") {
		options.HooksDir = relative
	}
	options.Commands = append(options.Commands, linkedHooks(at.Root, hooksDir)...)
	return protect.NewPaths(options)
}

// linkedHooks lists, as commands, the checkout's scripts that a hook is a link to.
func linkedHooks(root, hooksDir string) (commands [][]string) {
	entries, _ := os.ReadDir(hooksDir) // no directory, no hooks
	for _, entry := range entries {
		if entry.Type()&fs.ModeSymlink == 0 {
			continue
		}
		script, err := filepath.EvalSymlinks(filepath.Join(hooksDir, entry.Name()))
		if relative, inside := strings.CutPrefix(script, root+"/"); err == nil && inside {
			commands = append(commands, []string{"./" + relative})
		}
	}
	return commands
}

// LoadRunLimits reads what an agent run may change. The run has checked the
// file; if it has been broken since, the fixed list still holds.
func LoadRunLimits(at gitcore.Location) (limits hooks.RunLimits) {
	var d Defaults
	if doc := new(problems).parse(at.Root, DefaultsFile); doc == nil || doc.Decode(&d) != nil {
		d = Defaults{}
	}
	limits.Protected, _ = d.ProtectedPaths(at, at.HooksDir()) // decoding has checked the globs
	for _, entry := range d.Sandbox.Writable {
		if path, err := ExpandWritable(entry); err == nil {
			limits.Writable = append(limits.Writable, path)
		}
	}
	return limits
}
