package gitcore

import (
	"cmp"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// ConfigEntry is one setting. Key is in Git's canonical form: section and name
// in lower case.
type ConfigEntry struct {
	Key, Value string
	File       string // where it is set, if in a file
}

// Config lists settings in the order that Git reads them, so the last one wins.
type Config []ConfigEntry

// Get returns the value in force for a canonical key, or "".
func (c Config) Get(key string) string {
	for _, entry := range slices.Backward(c) {
		if entry.Key == key {
			return entry.Value
		}
	}
	return ""
}

// Bool reads a key as Git reads a boolean. An unset key is false.
func (c Config) Bool(key string) bool {
	return !slices.Contains([]string{"", "false", "no", "off", "0"}, strings.ToLower(c.Get(key)))
}

// Config returns the settings of every scope, as they were on the first call.
func (r *Repo) Config() (Config, error) { return r.settings() }

// ConfigFile reads one file afresh, without its includes. It works even when
// the repository's own configuration is broken.
func ConfigFile(path string) (Config, error) {
	return listConfig(outsideRepository("config", "--file", path))
}

// ParseConfig is ConfigFile for content in memory. An InputError means that the content is at fault.
func ParseConfig(content []byte) (Config, error) {
	if len(content) == 0 {
		return nil, nil
	}
	config, err := listConfig(outsideRepository("config", "--no-includes", "--file", "-").input(content))
	if failed, ok := errors.AsType[*CommandError](err); ok && stderrHas(err, "bad config line") {
		return nil, Invalid("%s", strings.TrimSuffix(failed.Stderr, " in standard input"))
	}
	return config, err
}

func outsideRepository(args ...string) command {
	return command{dir: "/", args: args}.setenv("GIT_DIR=" + os.DevNull)
}

func (r *Repo) readConfig() (Config, error) {
	return listConfig(r.asUser("config", "--includes"))
}

func listConfig(list command) (Config, error) {
	list.args = append(list.args, "--list", "--show-origin", "-z")
	records, err := list.records()
	if err != nil {
		return nil, err
	}
	var config Config
	for pair := range slices.Chunk(records[:len(records)&^1], 2) {
		key, value, hasValue := strings.Cut(pair[1], "\n")
		if !hasValue {
			value = "true"
		}
		entry := ConfigEntry{Key: key, Value: value}
		if file, ok := strings.CutPrefix(pair[0], "file:"); ok {
			entry.File = absolute(list.dir, file)
		}
		config = append(config, entry)
	}
	return config, nil
}

// optionalPath starts a path that counts only if it exists.
const optionalPath = ":(optional)"

// HooksDir is where Git looks for hooks when it runs in the checkout at root.
func (r *Repo) HooksDir(root string) (string, error) {
	config, err := r.Config()
	if err != nil {
		return "", err
	}
	path := config.Get("core.hookspath")
	if strings.HasPrefix(path, "~") || strings.HasPrefix(path, "%(prefix)") || strings.HasPrefix(path, optionalPath) {
		expand := r.asUser("config", "--type=path", "core.hooksPath")
		expand.dir = cmp.Or(r.Root, r.CommonDir) // where Git looks for an optional path; without it, it finds no setting
		if path, err = expand.line(); err != nil && !exitedWith(err, 1) {
			return "", err
		}
	}
	if path == "" {
		return filepath.Join(r.CommonDir, "hooks"), nil
	}
	if root == "" {
		root = r.CommonDir
	}
	return absolute(root, path), nil
}
