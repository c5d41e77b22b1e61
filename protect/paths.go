package protect

import (
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"sdj/gitcore"
)

// The fixed list of SEC-002, in lower case.
var (
	protectedAtRoot = []string{
		".specdojo/**", "governance/rules.yaml", ".worktreeinclude",

		"{lefthook,.lefthook}{,-local}.{yml,yaml,json,jsonc,toml}", ".config/lefthook{,-local}.{yml,yaml,json,jsonc,toml}",
		".lefthook/**", ".lefthook-local/**", ".husky/**", ".pre-commit-config.{yaml,yml}", ".gitmodules",
		".commitlintrc", ".commitlintrc.*", "commitlint.config.*", ".config/commitlintrc", ".config/commitlintrc.*",

		".github/workflows/**", ".github/actions/**", ".gitlab-ci.yml", ".circleci/**", ".buildkite/**", ".ci/**",
		"jenkinsfile", "azure-pipelines.yml",

		".claude/settings*.json", ".claude/hooks/**", ".mcp.json", ".codex/**", ".gemini/**",
		"opencode.json*", ".opencode/**", ".github/hooks/**",
	}
	protectedAtAnyDepth = []string{"package.json", ".npmrc", ".envrc"}
)

// PathOptions holds what a repository adds to the fixed list.
type PathOptions struct {
	Extra    []string   // globs from the configuration
	HooksDir string     // core.hooksPath; ignored if empty or outside the checkout
	Commands [][]string // the verify and setup commands
	Root     string     // optional: the user's checkout, to recognise absolute paths into it
}

// Paths is the set of files that decide what the runner, Git or CI executes (SEC-002).
type Paths struct {
	patterns []string
	split    [][]string // the patterns' segments
	parents  []string   // directories on the way to a pattern
}

// NewPaths fails only on a malformed glob.
func NewPaths(opts PathOptions) (*Paths, error) {
	for _, glob := range opts.Extra {
		if !doublestar.ValidatePattern(glob) {
			return nil, gitcore.Invalid("protect: %q is not a valid glob; close its brackets and braces", glob)
		}
	}
	p := &Paths{}
	for _, pattern := range slices.Concat(protectedAtRoot, protectedAtAnyDepth, expandGlobs(opts.Extra)) {
		p.add(pattern)
	}
	if dir, ok := insideRoot(opts.Root, opts.HooksDir); ok {
		p.add(escapeGlob(dir) + "/**")
	}
	for _, argv := range opts.Commands {
		for _, script := range scriptsOf(".", argv) {
			if name, ok := insideRoot(opts.Root, script); ok {
				p.add(escapeGlob(name))
			}
		}
	}
	return p, nil
}

func (p *Paths) add(pattern string) {
	pattern = foldCase(pattern)
	parts := segments(pattern)
	p.patterns, p.split = append(p.patterns, pattern), append(p.split, parts)
	for i, part := range parts[:len(parts)-1] {
		if !strings.ContainsAny(part, "*?") {
			p.parents = append(p.parents, strings.Join(parts[:i+1], "/"))
		}
	}
}

// Protected takes the slash-separated path of a file or symlink, relative to
// the root. One that stands where a protected file's directory would, such as
// a symlink named .github, is protected too.
func (p *Paths) Protected(name string) bool {
	name = foldCase(path.Clean(name))
	return slices.Contains(protectedAtAnyDepth, path.Base(name)) || matchesAny(p.patterns, name) || matchesAny(p.parents, name)
}

// canHold reports whether a pattern reaches below dir.
func (p *Paths) canHold(dir string) bool {
	names := strings.Split(foldCase(dir), "/")
	return slices.ContainsFunc(p.split, func(parts []string) bool {
		for i, name := range names {
			if parts[i] == "**" {
				return true
			}
			if i == len(parts)-1 || !doublestar.MatchUnvalidated(parts[i], name) {
				return false
			}
		}
		return true
	})
}

// foldCase goes through upper case because file systems also equate ſ with s.
func foldCase(name string) string { return strings.ToLower(strings.ToUpper(name)) }

// insideRoot makes name relative to root, if it lies strictly below it.
func insideRoot(root, name string) (string, bool) {
	if filepath.IsAbs(name) {
		relative, err := filepath.Rel(root, name)
		if err != nil {
			return "", false
		}
		name = relative
	}
	name = filepath.Clean(name)
	return name, name != "." && filepath.IsLocal(name)
}

// Among returns those of the paths that are protected.
func (p *Paths) Among(paths []string) []string {
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !p.Protected(path) })
}
