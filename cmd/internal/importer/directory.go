package importer

import (
	"os"
	"path/filepath"
	"slices"
	"strings"

	"sdj/gitcore"
)

// readDir reads the backlog that another tool keeps in dir, or else the YAML
// and JSON files directly in it.
func readDir(dir string, options Options) (Result, error) {
	if options.Format == "" || options.Format == formatBacklog {
		if result, err := readBacklogDir(dir); err != nil || len(result.Drafts) > 0 {
			return result, err
		}
	}
	files, err := filesIn(dir, ".yaml", ".yml", ".json")
	if err != nil {
		return Result{}, err
	}
	known := []string{"issues.jsonl", "tasks/tasks.json"}
	if len(files) == 0 {
		known = append(known, "tasks.md", ".beads/issues.jsonl", ".taskmaster/tasks/tasks.json")
	}
	for _, name := range known {
		if _, err := os.Stat(filepath.Join(dir, name)); err == nil && options.Format != formatNative {
			return readFile(filepath.Join(dir, name), options, &tally{name: dir})
		}
	}
	if filepath.Base(dir) == ".beads" {
		return Result{}, gitcore.Invalid("%s has no issues.jsonl; run `bd export | git sdj import -`", dir)
	}
	return readFiles(dir, files, options)
}

func readFiles(dir string, files []string, options Options) (all Result, err error) {
	read := tally{name: dir}
	for _, file := range files {
		one, err := readFile(file, options, &read)
		if err != nil {
			return all, err
		}
		if all.Format != "" && all.Format != one.Format {
			return all, gitcore.Invalid("%s mixes the formats %s and %s; import its files one by one", dir, all.Format, one.Format)
		}
		all = Result{one.Format, append(all.Drafts, one.Drafts...), append(all.Notes, one.Notes...)}
		if len(all.Drafts) > maxTasks {
			return all, tooManyTasks(dir)
		}
	}
	if all.Drafts == nil {
		return all, gitcore.Invalid("%s: neither a Backlog.md folder, nor does a YAML or JSON file directly in it hold tasks; name a file that does", dir)
	}
	return all, nil
}

// filesIn lists the visible files in dir that have one of the extensions.
// A directory that is not there has none.
func filesIn(dir string, extensions ...string) (paths []string, err error) {
	if info, err := os.Stat(dir); os.IsNotExist(err) || err == nil && !info.IsDir() {
		return nil, nil
	}
	entries, err := os.ReadDir(dir)
	if err != nil {
		return nil, gitcore.Invalid("%w", err)
	}
	for _, entry := range entries {
		name := strings.ToLower(entry.Name())
		if !entry.IsDir() && name[0] != '.' && slices.Contains(extensions, filepath.Ext(name)) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths, nil
}
