// Package config reads the two files in .specdojo/: who may work, and how runs
// are carried out.
package config

import (
	"cmp"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"
	"time"

	"sdj/cmd/internal/textfile"
	"sdj/gitcore"
)

// The files, relative to the top of the checkout.
const (
	MembersFile  = ".specdojo/agent-members.yaml"
	DefaultsFile = ".specdojo/exec-defaults.yaml"
)

const limitMiB = 1

// Config is both files, with defaults filled in.
type Config struct {
	Root    string // the checkout they were read from
	Members Members
	Defaults
}

// Defaults is exec-defaults.yaml.
type Defaults struct {
	Target          string              `key:"target"` // empty: the branch that is checked out
	Land            Landing             `key:"land"`
	Parallel        Positive            `key:"parallel"`
	Timeout         Duration            `key:"timeout"`
	Lease           Duration            `key:"lease"`
	Setup           []Command           `key:"setup"`
	Verify          []Command           `key:"verify"` // nil when absent, empty for []
	MaxRepairs      Count               `key:"max_repairs"`
	Reporter        string              `key:"reporter"`
	Notify          Command             `key:"notify"`
	Protect         []Glob              `key:"protect"`
	CommitMessage   CommitMessage       `key:"commit_message"`
	Sandbox         Sandbox             `key:"sandbox"`
	Exceptions      []Exception         `key:"exceptions"`
	RateLimitPolicy RateLimitPolicy     `key:"rate_limit_policy"`
	Providers       map[string]Provider `key:"providers"` // names in lower case
}

// Load reads and checks both files. A missing file counts as an empty one.
func Load(root string) (*Config, error) {
	members, err := LoadMembers(root)
	if err != nil {
		return nil, err
	}
	defaults, err := LoadDefaults(root)
	if err != nil {
		return nil, err
	}
	c := &Config{Root: root, Members: members, Defaults: defaults}
	return c, c.checkReferences()
}

// LoadDefaults reads exec-defaults.yaml alone.
func LoadDefaults(root string) (Defaults, error) {
	d := Defaults{
		Land:       LandMerge,
		Parallel:   4,
		Timeout:    Duration{45 * time.Minute},
		Lease:      Duration{time.Minute},
		MaxRepairs: 2,
		Sandbox:    Sandbox{Mode: SandboxAuto},
	}
	err := decodeFile(root, DefaultsFile, &d)
	return d, err
}

// readFile refuses to take a file for missing when it is there as .yml, since
// what it protects or forbids would silently not hold.
func readFile(root, name string) (string, error) {
	text, err := textfile.ReadFile(filepath.Join(root, name), name, limitMiB)
	if stem, isYAML := strings.CutSuffix(name, ".yaml"); isYAML && errors.Is(err, fs.ErrNotExist) && gitcore.Exists(filepath.Join(root, stem+".yml")) {
		return "", gitcore.Invalid("%s.yml is not read; rename it to %s", stem, name)
	}
	return text, err
}

func decodeFile(root, name string, target any) error {
	text, err := readFile(root, name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err != nil {
		return err
	}
	// First of all, so that no other message can quote a secret.
	if err := refuseSecrets(name, text); err != nil {
		return err
	}
	doc, err := textfile.Parse(name, text)
	if err != nil {
		return err
	}
	if err := doc.CheckValues(refuseHomePath); err != nil {
		return err
	}
	return cmp.Or(doc.Decode(target), refuseJoinedCommands(doc, text))
}

func (c *Config) checkReferences() error {
	if m, found := c.Members.Find(c.Reporter); c.Reporter != "" && (!found || m.Type != Agent) {
		return gitcore.Invalid("%s: the reporter %q is not an agent in %s; add it there or remove the key", DefaultsFile, c.Reporter, MembersFile)
	}
	for _, e := range c.Exceptions {
		if err := e.check(c.Members); err != nil {
			return err
		}
	}
	return nil
}

// CheckRunnable reports what must be settled before work may land.
func (c *Config) CheckRunnable() error {
	if c.Verify != nil {
		return nil
	}
	if !gitcore.Exists(filepath.Join(c.Root, DefaultsFile)) {
		return gitcore.Invalid("%s does not exist, so no verify commands are set; run `git sdj init` to write it", DefaultsFile)
	}
	return gitcore.Invalid("%s sets no verify commands, and unchecked work does not land; "+
		"add a line such as `verify: [make test]` (`verify: []` lands without checks)", DefaultsFile)
}

// ProtectGlobs is Protect as plain strings.
func (d *Defaults) ProtectGlobs() []string {
	globs := make([]string, len(d.Protect))
	for i, glob := range d.Protect {
		globs[i] = strings.TrimPrefix(string(glob), "./")
	}
	return globs
}
