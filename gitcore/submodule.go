package gitcore

import (
	"cmp"
	"os"
	"path"
	"path/filepath"
	"strings"
)

// Submodule is an entry of .gitmodules.
type Submodule struct{ Name, Path, URL string }

// Submodules lists what the checkout's .gitmodules declares, less those with `update = none`.
func (c Checkout) Submodules() ([]Submodule, error) {
	file := filepath.Join(c.Dir, ".gitmodules")
	if !Exists(file) {
		return nil, nil
	}
	config, err := ConfigFile(file)
	var modules []Submodule
	for _, entry := range config {
		key, isPath := strings.CutSuffix(entry.Key, ".path")
		name, isModule := strings.CutPrefix(key, "submodule.")
		if isPath && isModule && filepath.IsLocal(name) && filepath.IsLocal(entry.Value) && config.Get(key+".update") != "none" {
			modules = append(modules, Submodule{Name: name, Path: entry.Value, URL: config.Get(key + ".url")})
		}
	}
	return modules, err
}

// Inside is the checkout of one of this checkout's submodules.
func (c Checkout) Inside(module Submodule) Checkout {
	return c.repo.Checkout(filepath.Join(c.Dir, module.Path), filepath.Join(c.GitDir, "modules", module.Name))
}

// UpdateSubmodules checks out every submodule, nested ones too, without
// writing to the shared configuration. It fetches from the copies that user
// already has, which needs no network, and otherwise from their URLs. Edits
// and commits made inside a submodule stay.
func (c Checkout) UpdateSubmodules(user Checkout) error {
	if !Exists(filepath.Join(c.Dir, ".gitmodules")) {
		return nil
	}
	config, err := c.repo.Config()
	if err != nil {
		return err
	}
	return c.updateSubmodules(user, cmp.Or(config.Get("remote.origin.url"), c.repo.Root), config)
}

func (c Checkout) updateSubmodules(user Checkout, origin string, config Config) error {
	modules, err := c.Submodules()
	if err != nil || len(modules) == 0 {
		return err
	}
	modes, err := c.Indexed()
	if err != nil {
		return err
	}
	for _, module := range modules {
		if modes[module.Path] != ModeSubmodule {
			continue
		}
		url := cmp.Or(config.Get("submodule."+module.Name+".url"), module.URL)
		if strings.HasPrefix(url, "./") || strings.HasPrefix(url, "../") {
			url = joinURL(origin, url)
		}
		if err := c.bringSubmodule(module, user.Inside(module), url); err != nil {
			return err
		}
		if err := c.Inside(module).updateSubmodules(user.Inside(module), url, nil); err != nil {
			return err
		}
	}
	return nil
}

// headNote, in a submodule's Git directory, is the HEAD that we left there. Any other is somebody's work.
const headNote = "sdj-head"

// MovedSubmodules lists the submodules in which somebody has committed or switched.
// Their commits may exist nowhere else.
func (c Checkout) MovedSubmodules() (paths []string, err error) {
	modules, err := c.Submodules()
	for _, module := range modules {
		inner := c.Inside(module)
		left, _ := os.ReadFile(filepath.Join(inner.GitDir, headNote))
		if now, readErr := readRef(inner.GitDir, "HEAD"); readErr == nil && now != string(left) {
			paths = append(paths, module.Path)
		}
	}
	return paths, err
}

func (c Checkout) bringSubmodule(module Submodule, local Checkout, url string) error {
	inner := c.Inside(module)
	note := filepath.Join(inner.GitDir, headNote)
	left, _ := os.ReadFile(note)
	files, _ := os.ReadDir(inner.Dir)
	inUse := left != nil && len(files) > 0
	if inUse {
		if now, err := readRef(inner.GitDir, "HEAD"); err != nil || now != string(left) {
			return err
		}
		if err := inner.pointAt(inner.GitDir); err != nil { // Git follows this file, which an agent can write
			return err
		}
	}
	source := local.GitDir
	if !Exists(source) {
		source = filepath.Join(local.Dir, ".git")
	}
	if !Exists(source) || c.updateSubmodule(module, source, !inUse, "protocol.file.allow=always") != nil {
		if err := c.updateSubmodule(module, url, !inUse); err != nil {
			return err
		}
	}
	now, err := readRef(inner.GitDir, "HEAD")
	if err != nil {
		return err
	}
	return ReplaceFile(note, []byte(now))
}

// joinURL resolves a relative submodule URL against a path, URL or host:path.
func joinURL(base, relative string) string {
	start := strings.Index(base, ":") + 1
	if strings.HasPrefix(base[start:], "//") {
		start += 2
	}
	return base[:start] + path.Join(base[start:], relative)
}

func (c Checkout) updateSubmodule(module Submodule, url string, overwrite bool, settings ...string) error {
	if config := filepath.Join(c.Inside(module).GitDir, "config"); Exists(config) {
		if err := c.git("config", "--file", config, "--", "remote.origin.url", url).run(); err != nil {
			return err
		}
	}
	args := []string{"submodule", "--quiet", "update", "--checkout"}
	if overwrite {
		args = append(args, "--force")
	}
	key := "submodule." + module.Name
	return c.git(append(args, "--", ":(literal)"+module.Path)...).config(append(settings, key+".url="+url, key+".active=true")...).run()
}
