package install

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2"
	"github.com/tailscale/hujson"

	"sdj/gitcore"
)

const (
	checkName    = "sdj"
	checkCommand = "git sdj check --staged"
	preCommit    = "pre-commit"
)

// lefthookConfig is as much of lefthook's settings as tells whether the check runs.
type lefthookConfig struct {
	PreCommit struct {
		Jobs     []lefthookJob          `yaml:"jobs" toml:"jobs"`
		Commands map[string]lefthookJob `yaml:"commands" toml:"commands"`
	} `yaml:"pre-commit" toml:"pre-commit"`
}

type lefthookJob struct {
	Run   string `yaml:"run" toml:"run"`
	Group struct {
		Jobs []lefthookJob `yaml:"jobs" toml:"jobs"`
	} `yaml:"group" toml:"group"`
}

// isCheck also knows a line such as `go run ./cmd/git-sdj check --staged`.
func isCheck(run string) bool { return strings.Contains(run, "sdj check --staged") }

func (j lefthookJob) checks() bool {
	return isCheck(j.Run) || slices.ContainsFunc(j.Group.Jobs, lefthookJob.checks)
}

func (c lefthookConfig) checks() bool {
	for _, command := range c.PreCommit.Commands {
		if command.checks() {
			return true
		}
	}
	return slices.ContainsFunc(c.PreCommit.Jobs, lefthookJob.checks)
}

// checkLefthookSize is there because the YAML and TOML readers compare every key with every other.
func checkLefthookSize(text string) error {
	const maxKiB = 128
	if len(text) > maxKiB<<10 {
		return fmt.Errorf("larger than the limit of %d KiB; check that it is the right file", maxKiB)
	}
	return nil
}

func cannotAdd() error {
	return fmt.Errorf("its pre-commit hook has a form that cannot be extended safely; add a job with `run: %s` yourself and try again", checkCommand)
}

// lefthookParts lists the files that exist, in the order in which lefthook looks.
func lefthookParts(root string) (parts []part) {
	for _, format := range []part{
		{path: ".yml", add: addYAMLCheck, remove: removeYAMLCheck},
		{path: ".yaml", add: addYAMLCheck, remove: removeYAMLCheck},
		{path: ".json", add: editJSON(addJSONCheck), remove: editJSON(removeJSONCheck)},
		{path: ".jsonc", add: editJSON(addJSONCheck), remove: editJSON(removeJSONCheck)},
		{path: ".toml", add: addTOMLCheck, remove: removeTOMLCheck},
	} {
		for _, name := range []string{"lefthook", ".lefthook", ".config/lefthook"} {
			if path := name + format.path; gitcore.Exists(filepath.Join(root, path)) {
				parts = append(parts, part{owner: "lefthook", path: path, add: format.add, remove: format.remove})
			}
		}
	}
	return parts
}

func lefthookPart(root string) part {
	p := append(lefthookParts(root), part{owner: "lefthook", path: "lefthook.yml", add: addYAMLCheck})[0]
	p.next = always("run `lefthook install` in each clone where it has not been run, or commits skip the check")
	return p
}

func addJSONCheck(d *document, top *hujson.Object) error {
	hook, err := ensure[*hujson.Object](d, top, 1, preCommit, "{}")
	if err != nil {
		return err
	}
	for value := range top.Members[indexOf(top, preCommit)].Value.All() {
		if isCheck(textOf(value.Value, "run")) {
			return nil
		}
	}
	run := `"run":` + quote(checkCommand)
	if commands := get[*hujson.Object](hook, "commands"); commands != nil && indexOf(commands, checkName) < 0 {
		d.set(commands, 3, checkName, "{"+run+"}")
		return nil
	}
	jobs, err := ensure[*hujson.Array](d, hook, 2, "jobs", "[]")
	if err == nil {
		d.push(jobs, 3, `{"name":`+quote(checkName)+","+run+"}")
	}
	return err
}

func removeJSONCheck(_ *document, top *hujson.Object) error {
	hook := get[*hujson.Object](top, preCommit)
	ours := func(job hujson.Value) bool { return textOf(job.Value, "run") == checkCommand }
	if dropElements(get[*hujson.Array](hook, "jobs"), ours) ||
		dropMembers(get[*hujson.Object](hook, "commands"), func(_ string, job hujson.Value) bool { return ours(job) }) {
		dropIfEmpty(hook, "jobs")
		dropIfEmpty(hook, "commands")
		dropIfEmpty(top, preCommit)
	}
	return nil
}

const (
	tomlJob     = "\n[[pre-commit.jobs]]\nname = \"" + checkName + "\"\nrun = \"" + checkCommand + "\"\n"
	tomlCommand = "\n[pre-commit.commands." + checkName + "]\nrun = \"" + checkCommand + "\"\n"
)

func readTOML(text string) (config lefthookConfig, err error) {
	if err := checkLefthookSize(text); err != nil {
		return config, err
	}
	if err := toml.Unmarshal([]byte(text), &config); err != nil {
		return config, fmt.Errorf("%w; correct it and try again", err)
	}
	return config, nil
}

func addTOMLCheck(text string) (string, error) {
	config, err := readTOML(text)
	if err != nil || config.checks() {
		return text, err
	}
	tables := []string{tomlJob, tomlCommand} // an inline list cannot be added to, but the other may be
	if len(config.PreCommit.Commands) > 0 {
		slices.Reverse(tables)
	}
	for _, table := range tables {
		added := appendLines(text, table)
		if config, err := readTOML(added); err == nil && config.checks() {
			return added, nil
		}
	}
	return "", cannotAdd()
}

func removeTOMLCheck(text string) (string, error) {
	text = cutLines(cutLines(text, tomlJob), tomlCommand)
	_, err := readTOML(text)
	return text, err
}
