package gitcore

import (
	"bytes"
	"cmp"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-git/gcfg/v2/scanner"
	"github.com/go-git/gcfg/v2/token"
)

// maxIncludeDepth is Git's own limit.
const maxIncludeDepth = 10

// Location is a checkout as its files describe it. Only reading a reftable starts
// git, so it suits callers that run before every tool call of an agent.
type Location struct {
	Root      string
	GitDir    string // empty outside a repository
	CommonDir string
}

// Discover finds the checkout around dir, an absolute path without symbolic
// links that need not exist. Outside a repository the root is dir itself.
func Discover(dir string) Location {
	for root := dir; ; root = filepath.Dir(root) {
		gitDir := filepath.Join(root, ".git")
		if info, err := os.Stat(gitDir); err == nil {
			if info.Mode().IsRegular() {
				gitDir = pointedAt(gitDir, "gitdir: ")
			}
			if gitDir != "" && Exists(filepath.Join(gitDir, "HEAD")) {
				return Location{root, gitDir, cmp.Or(pointedAt(filepath.Join(gitDir, "commondir"), ""), gitDir)}
			}
		}
		if root == filepath.Dir(root) {
			return Location{Root: dir}
		}
	}
}

// Branch is the branch that is checked out, or "".
func (l Location) Branch() string {
	if l.GitDir == "" {
		return ""
	}
	branch, _ := symbolicRef(l.GitDir, "HEAD", "refs/heads/") // an unreadable HEAD names nothing
	return branch
}

// DefaultBranch is what a remote's HEAD names, origin's first, or "".
func (l Location) DefaultBranch() string {
	if l.CommonDir == "" {
		return ""
	}
	for _, remote := range append([]string{"origin"}, remotesWithRefs(l.CommonDir)...) {
		prefix := "refs/remotes/" + remote + "/"
		if branch, _ := symbolicRef(l.CommonDir, prefix+"HEAD", prefix); branch != "" {
			return branch
		}
	}
	return ""
}

// MainRoot is the repository's main checkout, or this one if it has none.
func (l Location) MainRoot() string {
	if l.GitDir != l.CommonDir && filepath.Base(l.CommonDir) == ".git" {
		return filepath.Dir(l.CommonDir)
	}
	return l.Root
}

// HooksDir is where Git looks for hooks. It reads the user's and the
// repository's configuration, and follows `include` but not `includeIf`.
func (l Location) HooksDir() string {
	if l.GitDir == "" {
		return ""
	}
	home := os.Getenv("HOME")
	files := []string{filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), home+"/.config"), "git/config"), home + "/.gitconfig"}
	if global, set := os.LookupEnv("GIT_CONFIG_GLOBAL"); set {
		files = []string{global}
	}
	dir := filepath.Join(l.CommonDir, "hooks")
	for _, file := range append(files, filepath.Join(l.CommonDir, "config"), filepath.Join(l.GitDir, "config.worktree")) {
		dir = cmp.Or(hooksPathIn(file, 0), dir)
	}
	return configPath(l.Root, dir)
}

// hooksPathIn uses only gcfg's scanner: its reader would slow every start by importing gob.
func hooksPathIn(name string, depth int) (path string) {
	content, _ := os.ReadFile(name) // most of these files are optional
	content = bytes.TrimPrefix(content, []byte("\ufeff"))
	var words scanner.Scanner
	file, err := token.NewFileSet().AddFile(name, 1, len(content))
	if err != nil || words.Init(file, content, nil, 0) != nil {
		return ""
	}
	for section, key, header := "", "", false; ; {
		switch _, kind, text, err := words.Scan(); {
		case err != nil || kind == token.EOF:
			return path
		case kind == token.LBRACK:
			section, header = "", true
		case header:
			section, header = section+strings.ToLower(text), kind != token.RBRACK
		case kind == token.IDENT:
			key = section + "." + strings.ToLower(text)
		case kind == token.STRING && key == "core.hookspath":
			path = strings.TrimPrefix(unquoteConfig(text), optionalPath)
		case kind == token.STRING && key == "include.path" && depth < maxIncludeDepth:
			path = cmp.Or(hooksPathIn(configPath(filepath.Dir(name), unquoteConfig(text)), depth+1), path)
		}
	}
}

func unquoteConfig(value string) string {
	return strings.NewReplacer(`\\`, `\`, `\"`, `"`, `"`, "").Replace(value)
}

func configPath(base, path string) string {
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(os.Getenv("HOME"), rest)
	}
	return absolute(base, path)
}
