package importer

import (
	"strings"

	"sdj/cmd/internal/textfile"
)

func cutFrontMatter(text string) (head, body string) {
	first, rest, _ := strings.Cut(strings.TrimSpace(text), "\n")
	if strings.TrimSpace(first) == "---" {
		end := 0
		for l := range strings.Lines(rest) {
			if strings.TrimRight(l, " \t\n") == "---" {
				return rest[:end], rest[end+len(l):]
			}
			end += len(l)
		}
	}
	return "", text
}

// yamlFields has the unparsed value of each top-level key. Backlog.md writes
// values that are not YAML, such as a bare @me, which must not spoil the others.
type yamlFields map[string]string

func splitFields(text string) yamlFields {
	fields, key, start, end := yamlFields{}, "", 0, 0
	for l := range strings.Lines(text) {
		if name, _, found := strings.Cut(l, ":"); found && !strings.ContainsAny(l[:1], " \t-#") {
			key, start = strings.ToLower(strings.Trim(name, `"' `)), end+len(name)+1
		}
		end += len(l)
		fields[key] = text[start:end]
	}
	return fields
}

// list takes a value that is not YAML as written.
func (f yamlFields) list(key string) []string {
	written := strings.TrimSpace(f[key])
	if written == "" || written == "[]" {
		return nil
	}
	if !strings.ContainsAny(strings.TrimRight(f[key], " \n"), "\n\"'[#~") && written != "null" {
		return []string{written} // most values, and the parser is slow to start
	}
	var parsed struct {
		Value []string `key:"value"`
	}
	if doc, err := textfile.Parse(key, "value: "+f[key]); err != nil || doc.Decode(&parsed) != nil {
		return []string{written}
	}
	return parsed.Value
}

func (f yamlFields) text(key string) string {
	return strings.TrimSpace(strings.Join(f.list(key), ", "))
}
