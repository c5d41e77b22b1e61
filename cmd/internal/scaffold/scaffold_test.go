package scaffold

import (
	"fmt"
	"testing"
	"testing/fstest"

	"sdj/cmd/internal/config"
	"sdj/gitcore"
)

func TestDetect(t *testing.T) {
	const tested = `{"scripts": {"test": "jest"}}`
	for want, files := range map[string]map[string]string{
		"{[] []}":                                          {"package.json": `{"scripts": {"test": "echo \"Error: no test specified\" && exit 1"}}`, "Makefile": "test := 1\nunit-test:\n"},
		"{[] [go vet ./... go test ./...]}":                {"go.mod": ""},
		"{[npm ci] [npm test]}":                            {"package.json": "\ufeff" + tested, "package-lock.json": ""},
		"{[npm ci] [make test]}":                           {"package.json": tested, "package-lock.json": "", "Makefile": "all:\r\nlint test: all\r\n"},
		"{[npm install --no-package-lock] []}":             {"package.json": `{"dependencies": {"a": "1"}}`},
		"{[pnpm install --frozen-lockfile] [pnpm test]}":   {"package.json": tested, "pnpm-lock.yaml": ""},
		"{[yarn install --frozen-lockfile] [yarn test]}":   {"package.json": tested, "yarn.lock": ""},
		"{[yarn install --immutable] [yarn test]}":         {"package.json": tested, "yarn.lock": "__metadata:"},
		"{[bun install --frozen-lockfile] [bun run test]}": {"package.json": tested, "bun.lock": ""},
		"{[cargo fetch --locked] [cargo test]}":            {"Cargo.toml": "", "Cargo.lock": ""},
		"{[uv sync --locked] [uv run pytest]}":             {"uv.lock": "", "tests/test_a.py": ""},
		"{[poetry install] [poetry run pytest]}":           {"poetry.lock": "", "pyproject.toml": "[tool.pytest]"},
		"{[] [python3 -m pytest]}":                         {"pytest.ini": ""},
	} {
		dir := fstest.MapFS{}
		for name, text := range files {
			dir[name] = &fstest.MapFile{Data: []byte(text)}
		}
		if got := fmt.Sprint(detect(project{dir})); got != want {
			t.Errorf("%v: got %s, want %s", files, got, want)
		}
	}
}

func TestAwkwardNamesLoadBack(t *testing.T) {
	for _, name := range []string{"1.10", "null", "a#b,{c}", "é\"'", "@x"} {
		root := t.TempDir()
		if _, err := Init(Options{Root: root, Branch: name, User: gitcore.Identity{Name: name, Email: name}}); err != nil {
			t.Fatal(err)
		}
		cfg, err := config.Load(root)
		if err != nil || cfg.Target != name || cfg.Members[0].Nickname != name || cfg.Members[0].Email != name {
			t.Errorf("%s: got %+v, %v", name, cfg, err)
		}
	}
}
