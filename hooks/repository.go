package hooks

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"sdj/gitcore"
)

// repository answers the shell analysis from Git's files. One that is missing tells nothing.
type repository struct{ gitcore.Location }

func (r repository) read(name string) string {
	if r.CommonDir == "" {
		return ""
	}
	content, _ := os.ReadFile(filepath.Join(r.CommonDir, name))
	return string(content)
}

// Upstream reads the branch's section as Git writes it.
func (r repository) Upstream(branch string) string {
	_, section, _ := strings.Cut(r.read("config"), `[branch "`+branch+`"]`)
	section, _, _ = strings.Cut(section, "\n[")
	_, value, _ := strings.Cut(section, "merge = refs/heads/")
	upstream, _, _ := strings.Cut(value, "\n")
	return upstream
}

// MayHaveRef is false only if no branch, remote branch or tag has the name.
func (r repository) MayHaveRef(name string) bool {
	if r.CommonDir == "" || gitcore.Exists(filepath.Join(r.CommonDir, "reftable")) {
		return true
	}
	loose := slices.ContainsFunc([]string{"refs/", "refs/*/", "refs/remotes/*/"}, func(prefix string) bool {
		matches, _ := doublestar.Glob(os.DirFS(r.CommonDir), prefix+name, doublestar.WithFilesOnly())
		return len(matches) > 0
	})
	return loose || strings.Contains(r.read("packed-refs"), "/"+name+"\n")
}
