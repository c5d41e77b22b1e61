package protect

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/user"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"sdj/gitcore"
)

// A configFile is watched even while it is missing or its condition is false.
type configFile struct {
	name       string
	original   parsedConfig
	accepted   []byte // the latest content found to mean the same
	unreadable string // why it could not be read from the start, if so
}

func newConfigFile(name string, original parsedConfig, unreadable string) *configFile {
	return &configFile{name: name, original: original, accepted: original.content, unreadable: unreadable}
}

type parsedConfig struct {
	content []byte
	mode    fs.FileMode // zero if the file is missing
	entries gitcore.Config
}

func (w *Watch) addConfig(name string, depth int) error {
	if depth > gitcore.MaxIncludeDepth || slices.ContainsFunc(w.configs, func(f *configFile) bool { return f.name == name }) {
		return nil
	}
	original, err := parseConfig(name)
	// Git does not mind a broken file that it never includes.
	if err != nil && depth == 0 || errors.Is(err, errUnparsed) {
		return err
	}
	unreadable := ""
	if err != nil && original.content == nil {
		unreadable = err.Error()
	}
	w.configs = append(w.configs, newConfigFile(name, original, unreadable))
	for _, entry := range original.entries {
		if isInclude(entry.Key) {
			if err := w.addConfig(includedFile(name, entry.Value), depth+1); err != nil {
				return err
			}
		}
	}
	return nil
}

func isInclude(key string) bool {
	section, _, name := splitKey(key)
	return (section == "include" || section == "includeif") && name == "path"
}

// includedFile leaves ".." in place, since the directory before it may be a symlink.
func includedFile(parent, value string) string {
	if rest, ok := strings.CutPrefix(value, "~"); ok {
		login, below, _ := strings.Cut(rest, "/")
		home := os.Getenv("HOME")
		if login != "" {
			if account, err := user.Lookup(login); err == nil {
				home = account.HomeDir
			}
		}
		return home + "/" + below
	}
	if filepath.IsAbs(value) {
		return value
	}
	dir, _ := filepath.Split(parent)
	return dir + value
}

// readConfig treats a missing file as an empty one, as Git does.
func readConfig(name string) (parsedConfig, error) {
	info, err := os.Stat(name)
	switch {
	case isMissing(err) || name == os.DevNull:
		return parsedConfig{}, nil
	case err != nil:
		return parsedConfig{}, err
	case !info.Mode().IsRegular() || info.Size() > maxWatchedFile:
		return parsedConfig{}, fmt.Errorf("%s is not a regular file of at most %d MB", name, maxWatchedFile>>20)
	}
	content, err := os.ReadFile(name)
	return parsedConfig{content: content, mode: info.Mode()}, err
}

func isMissing(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}

// errUnparsed is a failure to run Git, and says nothing about the file.
var errUnparsed = errors.New("parse a Git configuration")

func parseConfig(name string) (parsedConfig, error) {
	config, err := readConfig(name)
	if err != nil {
		return config, err
	}
	return config.withEntries(name)
}

// withEntries hands Git the bytes that were read, since the user may be writing the file.
func (config parsedConfig) withEntries(name string) (_ parsedConfig, err error) {
	config.entries, err = gitcore.ParseConfig(config.content)
	if _, broken := errors.AsType[*gitcore.InputError](err); broken {
		return config, fmt.Errorf("%w in %s", err, name)
	} else if err != nil {
		return config, fmt.Errorf("%w: %w", errUnparsed, err)
	}
	return config, nil
}

func (w *Watch) compareConfig(file *configFile, r *report) error {
	if now, err := readConfig(file.name); err == nil && bytes.Equal(now.content, file.accepted) || err != nil && err.Error() == file.unreadable {
		return nil
	}
	now, err := parseConfig(file.name)
	if errors.Is(err, errUnparsed) {
		return err
	}
	if err != nil {
		r.change(file.name, fmt.Sprintf("can no longer be read: %q", err))
		file.restore(r)
		return nil
	}
	before, after := w.significant(file.original.entries), w.significant(now.entries)
	keys := changedKeys(valuesByKey(before), valuesByKey(after))
	switch {
	case len(keys) > 0:
		file.reportKeys(r, keys, now.entries)
	case !slices.Equal(byIncludeOrder(before), byIncludeOrder(after)):
		r.change(file.name, "settings moved across an include, which changes the one that wins")
		file.restore(r)
	default:
		file.accepted = now.content
	}
	return nil
}

// reportKeys undoes key by key, which keeps what the user set meanwhile.
func (f *configFile) reportKeys(r *report, keys []string, now gitcore.Config) {
	var commands [][]string
	// With includes the position of a setting matters, and `git config` cannot choose it.
	needsCopy := slices.ContainsFunc(f.original.entries, func(e gitcore.ConfigEntry) bool { return isInclude(e.Key) })
	for _, key := range keys {
		was, is := valuesOf(f.original.entries, key), valuesOf(now, key)
		r.change(f.name, fmt.Sprintf("%s was %s, is now %s", shellLine(hidePassword(key)), showValues(key, was), showValues(key, is)))
		needsCopy = needsCopy || r.masker.Mask(hidePassword(key)) != key
		if len(is) > 0 {
			commands = append(commands, []string{"--unset-all", key})
		}
		for _, value := range was {
			commands = append(commands, []string{"--add", key, value})
			needsCopy = needsCopy || r.masker.Mask(hideCredential(key, value)) != value
		}
	}
	if needsCopy {
		f.restore(r)
		return
	}
	for _, args := range commands {
		// From /, because Git may refuse to start in the repository as it is now.
		r.undo(append([]string{"git", "-C", "/", "config", "--file", f.name}, args...)...)
	}
}

func (f *configFile) restore(r *report) {
	if f.original.mode == 0 {
		r.undo("rm", "-rf", f.name)
		return
	}
	r.restore(f.name, f.original.content, f.original.mode)
}

func valuesOf(config gitcore.Config, key string) []string {
	var values []string
	for _, entry := range config {
		if entry.Key == key {
			values = append(values, entry.Value)
		}
	}
	return values
}

func valuesByKey(config gitcore.Config) map[string]string {
	values := map[string]string{}
	for _, entry := range config {
		values[entry.Key] += entry.Value + "\x00"
	}
	return values
}

// byIncludeOrder lists the keys, sorted within each stretch between two includes.
func byIncludeOrder(config gitcore.Config) []string {
	var keys []string
	stretch := 0
	for _, entry := range config {
		if isInclude(entry.Key) {
			stretch++
		}
		keys = append(keys, fmt.Sprint(stretch, " ", entry.Key))
	}
	slices.Sort(keys)
	return keys
}

func showValues(key string, values []string) string {
	shown := make([]string, len(values))
	for i, value := range values {
		shown[i] = fmt.Sprintf("%q", hideCredential(key, value))
	}
	return cmp.Or(strings.Join(shown, ", "), "unset")
}

// hideCredential covers the places where Git settings hold secrets of no known shape.
func hideCredential(key, value string) string {
	if _, _, name := splitKey(key); name == "extraheader" || name == "smtppass" || isSecretName(name) {
		return maskText
	}
	return hidePassword(value)
}

// hidePassword is for keys too, since url.<base>.insteadOf holds a URL in its name.
func hidePassword(text string) string {
	if password, found := urlPassword(text); found {
		return strings.Replace(text, ":"+password+"@", ":"+maskText+"@", 1)
	}
	return text
}
