package scaffold

import (
	"io/fs"
	"regexp"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sdj/cmd/internal/textfile"
)

// commands is how a project is prepared and checked.
type commands struct{ setup, verify []string }

// detect asks every toolchain, since a project may use several. A Makefile's
// own test target is taken to cover them all.
func detect(p project) (found commands) {
	for _, toolchain := range []func(project) commands{golang, node, cargo, python} {
		c := toolchain(p)
		found.setup, found.verify = append(found.setup, c.setup...), append(found.verify, c.verify...)
	}
	if target := makeTarget(p); target != "" {
		found.verify = []string{"make " + target}
	}
	return found
}

// project is the top directory of a checkout.
type project struct{ fs.FS }

func (p project) has(patterns ...string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool {
		matches, _ := fs.Glob(p, pattern)
		return len(matches) > 0
	})
}

// text is empty for a file that cannot be read, which then suggests nothing.
func (p project) text(name string) string {
	f, err := p.Open(name)
	if err != nil {
		return ""
	}
	defer f.Close()
	text, _ := textfile.Read(f, name, 16)
	return text
}

func golang(p project) commands {
	if !p.has("go.mod") {
		return commands{}
	}
	return commands{verify: []string{"go vet ./...", "go test ./..."}}
}

func cargo(p project) (c commands) {
	if p.has("Cargo.toml") {
		c.verify = []string{"cargo test"}
	}
	if p.has("Cargo.lock") {
		c.setup = []string{"cargo fetch --locked"}
	}
	return c
}

func node(p project) (c commands) {
	manifest := gjson.Parse(p.text("package.json"))
	install, test := "", "npm test"
	switch {
	case !manifest.IsObject():
		return c
	case p.has("pnpm-lock.yaml"):
		install, test = "pnpm install --frozen-lockfile", "pnpm test"
	case p.has("bun.lock", "bun.lockb"):
		install, test = "bun install --frozen-lockfile", "bun run test"
	case strings.Contains(p.text("yarn.lock"), "__metadata:"): // Yarn 2 and later
		install, test = "yarn install --immutable", "yarn test"
	case p.has("yarn.lock"):
		install, test = "yarn install --frozen-lockfile", "yarn test"
	case p.has("package-lock.json", "npm-shrinkwrap.json"):
		install = "npm ci"
	case len(manifest.Get("dependencies").Map())+len(manifest.Get("devDependencies").Map()) > 0:
		install = "npm install --no-package-lock"
	}
	if install != "" {
		c.setup = []string{install}
	}
	// `npm init` writes a test script that only fails.
	if script := manifest.Get("scripts.test").Str; script != "" && !strings.Contains(script, "no test specified") {
		c.verify = []string{test}
	}
	return c
}

func python(p project) (c commands) {
	test := "python3 -m pytest"
	switch {
	case p.has("uv.lock"):
		c.setup, test = []string{"uv sync --locked"}, "uv run pytest"
	case p.has("poetry.lock"):
		c.setup, test = []string{"poetry install"}, "poetry run pytest"
	}
	mentionsPytest := func(name string) bool { return strings.Contains(p.text(name), "pytest") }
	if p.has("pytest.ini", "conftest.py", "test_*.py", "tests/test_*.py", "test/test_*.py", "tests/*/test_*.py") ||
		slices.ContainsFunc([]string{"pyproject.toml", "setup.cfg", "tox.ini", "requirements.txt", "requirements-dev.txt"}, mentionsPytest) {
		c.verify = []string{test}
	}
	return c
}

func makeTarget(p project) string {
	for _, name := range []string{"GNUmakefile", "makefile", "Makefile"} {
		for _, target := range []string{"test", "check"} {
			rule := regexp.MustCompile(`(?m)^(?:[\w./-]+ +)*` + target + `(?: +[\w./-]+)* *::?(?:[^:=]|$)`)
			if rule.MatchString(p.text(name)) {
				return target
			}
		}
	}
	return ""
}
