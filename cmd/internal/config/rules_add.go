package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/google/renameio/v2"
	"go.yaml.in/yaml/v3"

	"sdj/cmd/internal/textfile"
	"sdj/gitcore"
	"sdj/protect/confine"
)

// NewRule is a process rule to be written.
type NewRule struct {
	ID          string `yaml:"id" json:"id"`
	Description string `yaml:"description" json:"description"`
	Severity    string `yaml:"severity" json:"severity"`
	Deny        Denied `yaml:"deny" json:"deny"`
}

// Denied is what a rule forbids.
type Denied struct {
	Commands []string `yaml:"commands,omitempty,flow" json:"commands,omitempty"`
	Paths    []string `yaml:"paths,omitempty,flow" json:"paths,omitempty"`
}

// AddRule appends a rule to the rules file, and writes only a file that is valid with it.
func AddRule(root, name string, rule NewRule) error {
	text, err := readFile(root, name)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if _, err := textfile.Parse(name, text); err != nil {
		return err
	}
	if text, err = withRule(text, rule); err != nil {
		return gitcore.Invalid("%s: %w; add the rule by hand", name, err)
	}
	if err := cmp.Or(refuseSecrets(name, text), checkAdded(name, text, rule.ID)); err != nil {
		return err
	}
	path := confine.RealPath(filepath.Join(root, name))
	if raw, _ := os.ReadFile(path); bytes.Contains(raw, []byte("\r\n")) {
		text = strings.ReplaceAll(text, "\n", "\r\n")
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(path, []byte(text), 0o666)
}

func checkAdded(name, text, id string) error {
	var book ruleBook
	if doc, err := textfile.Parse(name, text); book.add(err) {
		book.readRules(doc)
	}
	if len(book.problems) > 0 {
		return gitcore.Invalid("HOOK-006: nothing was added, since the file would not be valid:\n%s", strings.Join(book.problems, "\n"))
	}
	if slices.IndexFunc(book.ids, func(other string) bool { return strings.EqualFold(other, id) }) != len(book.ids)-1 {
		return gitcore.Invalid("%s already has a rule %q; choose another id, or edit that rule", name, id)
	}
	return nil
}

// withRule inserts lines, so that the rest of the file stays as it was written.
// Only a list in brackets is written anew, with its comments.
func withRule(text string, rule NewRule) (string, error) {
	var doc yaml.Node
	if err := yaml.Unmarshal([]byte(text), &doc); err != nil {
		return "", err
	}
	top := &yaml.Node{}
	if len(doc.Content) > 0 {
		top = doc.Content[0]
	}
	if text != "" && !strings.HasSuffix(text, "\n") {
		text += "\n"
	}
	lines := slices.Collect(strings.Lines(text))
	list, end := &yaml.Node{}, len(lines)
	for i := 0; i+1 < len(top.Content); i += 2 {
		if strings.EqualFold(top.Content[i].Value, "process_rules") {
			if list = top.Content[i+1]; i+2 < len(top.Content) {
				end = top.Content[i+2].Line - 1
			}
		}
	}
	margin := strings.Repeat(" ", max(top.Column-1, 0))
	heading, indent := "", margin+"  "
	switch {
	case top.Style&yaml.FlowStyle != 0 || list.Style&yaml.FlowStyle != 0 || list.Kind == yaml.ScalarNode && list.Value != "":
		return rewritten(&doc, list, rule)
	case list.Kind == yaml.SequenceNode:
		indent = strings.Repeat(" ", list.Column-1)
	case list.Kind == 0:
		heading = margin + "process_rules:\n"
	}
	// Blank lines and outer comments belong to what follows.
	for heading == "" && end > 0 && (strings.TrimSpace(lines[end-1]) == "" || strings.HasPrefix(lines[end-1], margin+"#") || lines[end-1] == "...\n") {
		end--
	}
	entry, err := encode([]NewRule{rule})
	for line := range strings.Lines(entry) {
		heading += indent + line
	}
	return strings.Join(slices.Insert(lines, end, heading), ""), err
}

func rewritten(doc, list *yaml.Node, rule NewRule) (string, error) {
	if list.Kind != yaml.SequenceNode && list.ShortTag() != "!!null" {
		return "", errors.New("process_rules is not a list")
	}
	if top := doc.Content[0]; list.Kind == 0 {
		top.Content = append(top.Content, &yaml.Node{Kind: yaml.ScalarNode, Value: "process_rules"}, list)
	}
	var entry yaml.Node
	if err := entry.Encode(rule); err != nil {
		return "", err
	}
	if len(list.Content) == 0 {
		entry.HeadComment = list.LineComment
		*list = yaml.Node{Kind: yaml.SequenceNode}
	}
	list.Content = append(list.Content, &entry)
	return encode(doc)
}

func encode[T any](value T) (string, error) {
	var out strings.Builder
	encoder := yaml.NewEncoder(&out)
	encoder.SetIndent(2)
	if err := errors.Join(encoder.Encode(value), encoder.Close()); err != nil {
		return "", fmt.Errorf("write the rule: %w", err)
	}
	return out.String(), nil
}
