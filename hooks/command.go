package hooks

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sdj/gitcore"
	"sdj/hooks/shell"
	"sdj/protect"
)

func (p *Project) analyze(command, dir string) shell.Analysis {
	return shell.Analyze(command, shell.Context{
		Cwd: filepath.Clean(dir), Project: p.rootAsSpelt(), Home: os.Getenv("HOME"), TempDirs: protect.TempDirs(),
		Repository: func(dir string) shell.Repository { return repository{gitcore.Discover(resolve(dir))} },
		LookupEnv:  os.LookupEnv, UnderRunner: underRunner(), UserRules: p.commandRules(),
	})
}

// rootAsSpelt keeps the symbolic links of the working directory, since the analysis compares text.
func (p *Project) rootAsSpelt() string {
	if below, inside := strings.CutPrefix(resolve(p.cwd), p.Root); inside {
		if root, ok := strings.CutSuffix(p.cwd, below); ok && root != "" {
			return root
		}
	}
	return p.Root
}

// shellEdits lists the changes that can be seen in a command line.
func (p *Project) shellEdits(analysis shell.Analysis, command string) (edits []edit, err error) {
	for _, change := range analysis.Changes {
		edits = append(edits, edit{path: change.Path, removes: change.Removes, part: change.Part})
	}
	root, seen := p.rootAsSpelt(), map[shell.Change]bool{}
	for _, change := range analysis.Changes {
		if _, inside := below(root, change.Path); inside && change.Glob && !seen[change] && len(edits) <= maxEdits {
			if seen[change] = true; len(seen) > maxGlobs {
				return nil, fmt.Errorf("it changes files by more than the limit of %d patterns", maxGlobs)
			}
			edits = append(edits, globEdits(change)...)
		}
	}
	var dirs []string
	for _, c := range analysis.Commands {
		if dir := cmp.Or(c.Dir, p.cwd); (c.Program == "apply_patch" || c.Program == "applypatch") && !slices.Contains(dirs, dir) && len(edits) <= maxEdits {
			dirs, edits = append(dirs, dir), append(edits, patchEdits(command, dir)...)
		}
	}
	return edits, checkSize(edits)
}

// globEdits matches as the shell does: only a dot matches a leading dot.
func globEdits(change shell.Change) (edits []edit) {
	matches, _ := filepath.Glob(change.Path) // a malformed pattern matches nothing
	for _, match := range matches {
		if !strings.HasPrefix(filepath.Base(match), ".") || strings.HasPrefix(filepath.Base(change.Path), ".") {
			edits = append(edits, edit{path: match, removes: change.Removes, part: change.Part})
		}
	}
	return edits
}
