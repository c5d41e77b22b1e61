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

// MaxIncludeDepth is Git's own limit.
const MaxIncludeDepth = 10

// HooksDir is where Git looks for hooks.
func (l Location) HooksDir() string {
	if l.GitDir == "" {
		return ""
	}
	path := strings.TrimPrefix(l.Config().Get("core.hookspath"), optionalPath)
	return configPath(l.Root, cmp.Or(path, filepath.Join(l.CommonDir, "hooks")))
}

// Config reads the user's and the repository's settings. It follows `include` but not `includeIf`.
func (l Location) Config() (config Config) {
	home := os.Getenv("HOME")
	files := []string{filepath.Join(cmp.Or(os.Getenv("XDG_CONFIG_HOME"), home+"/.config"), "git/config"), home + "/.gitconfig"}
	if global, set := os.LookupEnv("GIT_CONFIG_GLOBAL"); set {
		files = []string{global}
	}
	if l.GitDir != "" {
		files = append(files, filepath.Join(l.CommonDir, "config"), filepath.Join(l.GitDir, "config.worktree"))
	}
	for _, file := range files {
		config = append(config, scanConfig(file, 0)...)
	}
	return config
}

// scanConfig uses only gcfg's scanner: its reader would slow every start by importing gob.
func scanConfig(name string, depth int) (config Config) {
	content, _ := os.ReadFile(name) // most of these files are optional
	content = bytes.TrimPrefix(content, []byte("\ufeff"))
	var words scanner.Scanner
	file, err := token.NewFileSet().AddFile(name, 1, len(content))
	if err != nil || words.Init(file, content, nil, 0) != nil {
		return nil
	}
	for section, header := "", false; ; {
		switch _, kind, text, err := words.Scan(); {
		case err != nil || kind == token.EOF:
			return config
		case kind == token.LBRACK, kind == token.RBRACK:
			if header = kind == token.LBRACK; header {
				section = ""
			}
		case header && kind == token.STRING:
			section += unquoteConfig(text) + "."
		case header:
			section += strings.ToLower(text) + "."
		case kind == token.IDENT:
			config = append(config, ConfigEntry{Key: section + strings.ToLower(text), Value: "true", File: name})
		case kind == token.STRING && len(config) > 0:
			entry := &config[len(config)-1]
			if entry.Value = unquoteConfig(text); entry.Key == "include.path" && depth < MaxIncludeDepth {
				config = append(config, scanConfig(configPath(filepath.Dir(name), entry.Value), depth+1)...)
			}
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
