package gitcore

import (
	"cmp"
	"path"
	"path/filepath"
	"strings"
)

// Submodule is an entry of .gitmodules.
type Submodule struct{ Name, Path, URL string }

// Submodules lists what the checkout's .gitmodules declares.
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
		if isPath && isModule && filepath.IsLocal(name) && filepath.IsLocal(entry.Value) {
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
// writing to the shared configuration. It clones from the copies that user
// already has, which needs no network, and otherwise from their URLs.
func (c Checkout) UpdateSubmodules(user Checkout) error {
	modules, err := c.Submodules()
	if err != nil {
		return err
	}
	for _, module := range modules {
		inner, local := c.Inside(module), user.Inside(module)
		if !Exists(local.GitDir) || c.updateSubmodule(module, local.GitDir, "protocol.file.allow=always") != nil {
			if err := c.cloneSubmodule(module); err != nil {
				return err
			}
		}
		if err := inner.UpdateSubmodules(local); err != nil {
			return err
		}
	}
	return nil
}

func (c Checkout) cloneSubmodule(module Submodule) error {
	inner := c.Inside(module)
	for _, leftover := range []string{inner.Dir, inner.GitDir} {
		if err := RemoveAll(leftover); err != nil {
			return err
		}
	}
	config, err := listConfig(c.git("config"))
	if err != nil {
		return err
	}
	url := cmp.Or(config.Get("submodule."+module.Name+".url"), module.URL)
	if strings.HasPrefix(url, "./") || strings.HasPrefix(url, "../") {
		url = joinURL(cmp.Or(config.Get("remote.origin.url"), c.repo.Root), url)
	}
	return c.updateSubmodule(module, url)
}

// joinURL resolves a relative submodule URL against a path, URL or host:path.
func joinURL(base, relative string) string {
	start := strings.Index(base, ":") + 1
	if strings.HasPrefix(base[start:], "//") {
		start += 2
	}
	return base[:start] + path.Join(base[start:], relative)
}

func (c Checkout) updateSubmodule(module Submodule, url string, settings ...string) error {
	key := "submodule." + module.Name
	return c.git("submodule", "--quiet", "update", "--checkout", "--force", "--", ":(literal)"+module.Path).
		config(append(settings, key+".url="+url, key+".active=true")...).run()
}
