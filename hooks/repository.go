package hooks

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"

	"github.com/bmatcuk/doublestar/v4"

	"sdj/gitcore"
)

// repository answers the shell analysis from Git's files. One that is missing tells nothing.
type repository struct{ gitcore.Location }

func (r repository) Setting(key string) string { return r.Config().Get(key) }

// MayHaveRef is false only if no branch, remote branch or tag has the name.
func (r repository) MayHaveRef(name string) bool {
	if r.CommonDir == "" || gitcore.Exists(filepath.Join(r.CommonDir, "reftable")) {
		return true
	}
	loose := slices.ContainsFunc([]string{"refs/", "refs/*/", "refs/remotes/*/"}, func(prefix string) bool {
		matches, _ := doublestar.Glob(os.DirFS(r.CommonDir), prefix+name, doublestar.WithFilesOnly())
		return len(matches) > 0
	})
	packed, _ := os.ReadFile(filepath.Join(r.CommonDir, "packed-refs"))
	return loose || bytes.Contains(packed, []byte("/"+name+"\n"))
}
