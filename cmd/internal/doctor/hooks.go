package doctor

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tidwall/gjson"

	"sdj/gitcore"
)

// lefthookMissing is what lefthook's hook prints, before it exits 0, when it finds no lefthook.
const lefthookMissing = "Can't find lefthook in PATH"

const lefthookAdvice = "put lefthook on PATH, or have setup install it; `assert_lefthook_installed: true` makes the hook fail instead"

// hook is the file of an installed hook.
type hook struct {
	path, script string
	executable   bool
}

// hookManager is a tool whose hooks run only once it has installed them.
type hookManager struct {
	name, install string
	files         []string // globs, of which any shows that the project uses it
}

func hookManagers() []hookManager {
	return []hookManager{
		{"lefthook", "lefthook install", []string{"lefthook.[jty][aosm]*", ".lefthook.[jty][aosm]*", ".config/lefthook.[jty][aosm]*"}},
		{"husky", "npx husky", []string{".husky/pre-commit", ".husky/*commit-msg"}},
		{"pre-commit", "pre-commit install", []string{".pre-commit-config.yaml"}},
	}
}

func (e *exam) commitHooks() (found []Finding) {
	dir, err := e.Repo.HooksDir(e.Root)
	if err != nil {
		return failed(err)
	}
	hooks := readHooks(dir)
	var names []string
	for _, h := range hooks {
		names = append(names, filepath.Base(h.path))
		if !h.executable {
			found = append(found, warn("make it an executable file (chmod +x), or remove it", "Git skips %s, which is not executable", h.path)...)
		}
	}
	for _, manager := range hookManagers() {
		found = append(found, e.checkInstalled(manager, dir, hooks)...)
	}
	found = append(found, e.findLefthook(hooks)...)
	if len(hooks) == 0 {
		return orElse(found, ok("%s holds no commit hook", dir))
	}
	return orElse(found, ok("installed: %s", strings.Join(names, ", ")))
}

func readHooks(dir string) (hooks []hook) {
	for _, name := range []string{"pre-commit", "prepare-commit-msg", "commit-msg", "post-commit", "pre-push"} {
		h := hook{path: filepath.Join(dir, name)}
		if info, err := os.Stat(h.path); err == nil && info.Mode().IsRegular() {
			script, _ := os.ReadFile(h.path) // a program need not be readable
			h.script, h.executable = string(script), info.Mode()&0o111 != 0
		}
		if gitcore.Exists(h.path) {
			hooks = append(hooks, h)
		}
	}
	return hooks
}

func (e *exam) checkInstalled(manager hookManager, dir string, hooks []hook) []Finding {
	if slices.ContainsFunc(hooks, func(h hook) bool {
		return strings.Contains(h.script, manager.name) || strings.Contains(dir, "/."+manager.name)
	}) {
		return nil
	}
	for _, glob := range manager.files {
		if files, _ := fs.Glob(os.DirFS(e.Root), glob); len(files) > 0 {
			return warn("run `"+e.installer(manager)+"`", "%s is there but %s's hooks are not installed, so commits skip them unless setup installs them", files[0], manager.name)
		}
	}
	return nil
}

// installer goes through npx for a manager that came from npm, and so is not on PATH.
func (e *exam) installer(manager hookManager) string {
	manifest, _ := os.ReadFile(filepath.Join(e.Root, "package.json")) // most projects have none
	listed := func(key string) bool { return gjson.GetBytes(manifest, key+"."+manager.name).Exists() }
	if !strings.HasPrefix(manager.install, "npx ") && (listed("devDependencies") || listed("dependencies")) {
		return "npx " + manager.install
	}
	return manager.install
}

// findLefthook lets the hook's own search answer, with `version` in place of the hook's jobs.
func (e *exam) findLefthook(hooks []hook) []Finding {
	for _, h := range hooks {
		search, _, isLefthook := strings.Cut(h.script, "\ncall_lefthook run ")
		if !isLefthook || !h.executable {
			continue
		}
		exit, output, err := e.probe.Run(e.ctx, "", e.Root, "/bin/sh", "-c", search+"\ncall_lefthook version", h.path)
		switch problem := describe(exit, err); {
		case problem == "" && strings.Contains(output, lefthookMissing):
			return fail(lefthookAdvice, "%s finds no lefthook, and then passes every commit unchecked", h.path)
		case err != nil:
			return warn("`git sdj doctor --rehearse` runs the hook itself", "the search for lefthook in %s %s", h.path, problem)
		case problem != "":
			found := fail("install lefthook, and run `lefthook install`", "%s cannot start lefthook: it %s", h.path, problem)
			found[0].Output = output
			return found
		case strings.TrimSpace(output) == "":
			return warn("unset LEFTHOOK", "%s ends before it starts lefthook, as it does with LEFTHOOK=0", h.path)
		}
		break
	}
	return nil
}
