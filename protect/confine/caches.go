package confine

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"sdj/gitcore"
)

// Cache is where one tool keeps what it can fetch or build again. It never
// names the tool's settings or the programs that it installs.
type Cache struct {
	tools  string // programs that use it
	marker string // a file of projects that use it, for tools that setup installs
	Dirs   []string
	Files  []string // never created
}

// Used reports whether the tool is installed, or the project at root asks for it.
func (c Cache) Used(root string) bool {
	return c.marker != "" && gitcore.Exists(filepath.Join(root, c.marker)) ||
		slices.ContainsFunc(strings.Fields(c.tools), func(tool string) bool {
			_, err := LookPath(tool)
			return err == nil
		})
}

// Caches lists the caches of common tools, as this process's environment places them.
func Caches(home string) []Cache {
	env, join := os.Getenv, filepath.Join
	xdg := cmp.Or(env("XDG_CACHE_HOME"), join(home, ".cache"))
	native, _ := os.UserCacheDir()
	data := cmp.Or(env("XDG_DATA_HOME"), join(home, ".local/share"))
	either := cmp.Or(env("XDG_CACHE_HOME"), native)
	if runtime.GOOS == "darwin" {
		data = cmp.Or(env("XDG_DATA_HOME"), join(home, "Library"))
	}
	npmrc := cmp.Or(npmEnv("userconfig"), join(home, ".npmrc"))
	npm := func(key string) string { return cmp.Or(npmEnv(key), setting(npmrc, key, home)) }
	cargo := cmp.Or(env("CARGO_HOME"), join(home, ".cargo"))
	one := func(tools, marker string, candidates ...string) Cache {
		return Cache{tools: tools, marker: marker, Dirs: []string{cmp.Or(candidates...)}}
	}
	return []Cache{
		goCache(home, native),
		one("golangci-lint", ".golangci.yml", env("GOLANGCI_LINT_CACHE"), join(native, "golangci-lint")),
		one("staticcheck", "staticcheck.conf", env("STATICCHECK_CACHE"), join(native, "staticcheck")),
		one("npm", "", npm("cache"), join(home, ".npm")),
		one("npm", "", npm("devdir"), join(native, "node-gyp")),
		one("corepack", "", env("COREPACK_HOME"), join(xdg, "node/corepack")),
		one("pnpm", "pnpm-lock.yaml", npm("store-dir"), join(cmp.Or(env("PNPM_HOME"), join(data, "pnpm")), "store")),
		one("pnpm", "pnpm-lock.yaml", npm("cache-dir"), join(either, "pnpm")),
		one("yarn", "yarn.lock", env("YARN_CACHE_FOLDER"), join(either, "yarn")),
		one("", ".yarnrc.yml", env("YARN_GLOBAL_FOLDER"), below(env("XDG_DATA_HOME"), "yarn/berry"), join(home, ".yarn/berry")),
		one("bun", "", env("BUN_INSTALL_CACHE_DIR"), below(env("BUN_INSTALL"), "install/cache"),
			below(env("XDG_CACHE_HOME"), ".bun/install/cache"), join(home, ".bun/install/cache")),
		one("pip pip3 python3", "", env("PIP_CACHE_DIR"), join(either, "pip")),
		one("uv", "uv.lock", env("UV_CACHE_DIR"), join(xdg, "uv")),
		one("poetry", "poetry.lock", env("POETRY_CACHE_DIR"), join(native, "pypoetry")),
		one("", ".pre-commit-config.yaml", env("PRE_COMMIT_HOME"), join(xdg, "pre-commit")),
		one("ccache", "", env("CCACHE_DIR"), join(either, "ccache")),
		{
			tools: "cargo", Dirs: []string{join(cargo, "registry"), join(cargo, "git")},
			Files: []string{join(cargo, ".package-cache"), join(cargo, ".package-cache-mutate")},
		},
	}
}

func goCache(home, native string) Cache {
	settings, _ := os.UserConfigDir()
	file := cmp.Or(os.Getenv("GOENV"), filepath.Join(settings, "go/env"))
	env := func(name string) string { return cmp.Or(os.Getenv(name), setting(file, name, home)) }
	gopath, _, _ := strings.Cut(cmp.Or(env("GOPATH"), filepath.Join(home, "go")), ":")
	return Cache{tools: "go", Dirs: []string{
		cmp.Or(env("GOCACHE"), filepath.Join(native, "go-build")),
		cmp.Or(env("GOMODCACHE"), filepath.Join(gopath, "pkg/mod")),
		filepath.Join(gopath, "pkg/sumdb"),
	}}
}

func npmEnv(key string) string {
	name := "npm_config_" + strings.ReplaceAll(key, "-", "_")
	return cmp.Or(os.Getenv(name), os.Getenv(strings.ToUpper(name)))
}

// setting reads a path from a file of KEY=VALUE lines.
func setting(file, key, home string) (path string) {
	content, _ := os.ReadFile(file) // most people have none
	for line := range strings.Lines(string(content)) {
		if name, value, _ := strings.Cut(line, "="); strings.TrimSpace(name) == key {
			path = os.ExpandEnv(strings.Trim(value, " \t\r\n\"'"))
		}
	}
	if rest, ok := strings.CutPrefix(path, "~/"); ok {
		return filepath.Join(home, rest)
	}
	return path
}

func below(dir, name string) string {
	if dir == "" {
		return ""
	}
	return filepath.Join(dir, name)
}
