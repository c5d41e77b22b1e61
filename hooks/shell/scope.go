package shell

import (
	"cmp"
	"path"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// Words, streams and files are all strings, in which two Unicode noncharacters
// stand for text that only running the line would show. They survive quoting,
// joining and being parsed again by an inner shell.
const (
	unknown  = "\uFDD0"
	download = "\uFDD1" // unknown, and from the network

	// someNames is a * that was not typed, or whose matches are then narrowed down.
	someNames = "*" + unknown
)

func known(text string) bool {
	return !strings.Contains(text, unknown) && !strings.Contains(text, download)
}

func startsUnknown(text string) bool {
	return strings.HasPrefix(text, unknown) || strings.HasPrefix(text, download)
}

func starred(text string) string {
	for _, mark := range []string{someNames, unknown, download} {
		text = strings.ReplaceAll(text, mark, "*")
	}
	return text
}

// narrowed marks the patterns in text as standing for only some of their matches.
func narrowed(text string) string {
	return strings.ReplaceAll(strings.ReplaceAll(text, someNames, "*"), "*", someNames)
}

// derived is the result of an unknown operation on text.
func derived(text string) string {
	if strings.Contains(text, download) {
		return download
	}
	return unknown
}

type variable struct {
	values   []string // one, unless it is an array
	exported bool
	function *function
}

type function struct {
	body    *syntax.Stmt
	source  string
	running bool
}

// scope is a layer of shell state over its parent's. Besides variables it holds
// functions, the directory stack and Git's settings, under names that have a space.
type scope struct {
	parent *scope
	vars   map[string]variable
	exited bool
}

func (s *scope) get(name string) (variable, bool) {
	for ; s != nil; s = s.parent {
		if v, ok := s.vars[name]; ok {
			return v, true
		}
	}
	return variable{}, false
}

func (s *scope) value(name string) string {
	if v, _ := s.get(name); len(v.values) > 0 {
		return v.values[0]
	}
	return ""
}

// exported is the value that the line has put into the environment, or "".
func (s *scope) exported(name string) string {
	if v, _ := s.get(name); v.exported {
		return s.value(name)
	}
	return ""
}

func (s *scope) put(name string, v variable) {
	if s.vars == nil {
		s.vars = map[string]variable{}
	}
	s.vars[name] = v
}

func (s *scope) set(name string, values ...string) {
	old, _ := s.get(name)
	s.put(name, variable{values: values, exported: old.exported})
}

func (s *scope) export(name, value string) {
	s.put(name, variable{values: []string{value}, exported: true})
}

// frame is where a piece of the line runs.
type frame struct {
	*analyzer
	scope     *scope
	source    string
	part      string
	stdin     string
	sweeping  bool // run for each file of a tree, so that a plain rm is recursive too
	container bool // paths are not this machine's
	zsh       bool // the shell may be zsh
	uncalled  bool // in a function's definition, where its arguments are not known yet
}

func (f frame) subshell() frame {
	f.scope = &scope{parent: f.scope}
	return f
}

// in is a subshell in dir, which may be "".
func (f frame) in(dir string) frame {
	f = f.subshell()
	if dir != "" {
		f.scope.set("PWD", f.abs(dir))
	}
	return f
}

func (f frame) cwd() string { return cmp.Or(f.scope.value("PWD"), unknown) }

func (f frame) abs(name string) string {
	if !path.IsAbs(name) && !startsUnknown(name) {
		name = f.cwd() + "/" + name
	}
	f.spend(len(name))
	clean := path.Clean(name)
	if startsUnknown(name) && !startsUnknown(clean) { // ".." must not cancel what is unknown
		return unknown + "/" + path.Base(clean)
	}
	return clean
}

// lookup gives a variable's values. One that the guard's own environment lacks
// may still be set in the agent's shell, so it is unknown and not empty.
func (f frame) lookup(name string) (values []string, found bool) {
	if v, ok := f.scope.get(name); ok {
		return v.values, true
	}
	switch name {
	case "HOME":
		return []string{cmp.Or(f.ctx.Home, unknown)}, true
	case "OLDPWD", "_":
		return []string{unknown}, true
	case "$", "RANDOM", "?", "!":
		return []string{"0" + unknown}, true
	}
	if f.ctx.LookupEnv != nil {
		if value, ok := f.ctx.LookupEnv(name); ok {
			return []string{value}, true
		}
	}
	if name == "TMPDIR" {
		return []string{f.tempDir()}, false
	}
	return []string{unknown}, false
}

func (f frame) variable(name string) string {
	values, _ := f.lookup(name)
	return strings.Join(values, " ")
}

func (a *analyzer) tempDir() string {
	if len(a.ctx.TempDirs) == 0 {
		return unknown
	}
	return a.ctx.TempDirs[0]
}

// content is what reading a file gives.
func (f frame) content(name string) string {
	if name == "-" || name == "/dev/stdin" || name == "/dev/fd/0" {
		f.spend(len(f.stdin))
		return f.stdin
	}
	text := cmp.Or(f.files[f.abs(name)], unknown)
	f.spend(len(text))
	return text
}
