package gitcore

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
)

// This file reads HEAD and its like: from their files where they are files,
// which is quick, and through git where they are in a reftable.

func hasReftable(gitDir string) bool { return Exists(filepath.Join(gitDir, "reftable")) }

func gitIn(gitDir string, args ...string) command {
	return command{dir: gitDir, global: []string{"--git-dir=" + gitDir}, args: args}
}

// readRef returns an id or "ref: NAME", for a ref that is never packed.
func readRef(gitDir, name string) (string, error) {
	if !hasReftable(gitDir) {
		data, err := os.ReadFile(filepath.Join(gitDir, name))
		return strings.TrimSpace(string(data)), err
	}
	target, err := gitIn(gitDir, "symbolic-ref", "-q", name).line()
	if exitedWith(err, 1) {
		return gitIn(gitDir, "rev-parse", "--verify", name).line()
	}
	return "ref: " + target, err
}

// symbolicRef returns what follows prefix in the name that a ref points to, or "".
func symbolicRef(gitDir, name, prefix string) (string, error) {
	value, err := readRef(gitDir, name)
	if err != nil {
		return "", fmt.Errorf("read %s: %w", name, err)
	}
	if target, ok := strings.CutPrefix(value, "ref: "+prefix); ok {
		return target, nil
	}
	return "", nil
}

// remotesWithRefs names the remotes that may have a HEAD.
func remotesWithRefs(commonDir string) (names []string) {
	if hasReftable(commonDir) {
		out, _ := gitIn(commonDir, "remote").line() // then none is known
		return strings.Fields(out)
	}
	entries, _ := os.ReadDir(filepath.Join(commonDir, "refs/remotes")) // there may be none
	for _, entry := range entries {
		names = append(names, entry.Name())
	}
	return names
}

// rootRefsInTable lists CHERRY_PICK_HEAD and its like where they are no files.
func (c Checkout) rootRefsInTable() []string {
	if !hasReftable(c.GitDir) {
		return nil
	}
	// A table that cannot be read fails the update that follows.
	out, _ := gitIn(c.GitDir, "for-each-ref", "--include-root-refs", "--format=%(refname)", "*_HEAD").line()
	return strings.Fields(out)
}
