package install

import (
	"fmt"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// Without the first key, lefthook's hook passes when it finds no lefthook.
const newLefthook = "assert_lefthook_installed: true\n\npre-commit:\n  jobs:\n    - name: " + checkName + "\n      run: " + checkCommand + "\n"

// yamlFile is edited as lines, at places that the parser gives, since printing a tree again changes its layout.
type yamlFile struct {
	lines []string // with their ends
	end   string
	top   *yaml.Node // nil if there are only comments
	lefthookConfig
}

func readYAML(text string) (*yamlFile, error) {
	if err := checkLefthookSize(text); err != nil {
		return nil, err
	}
	f := &yamlFile{end: lineEnd(text)}
	f.lines = strings.SplitAfter(text, f.end[len(f.end)-1:])
	var document yaml.Node
	err := yaml.Unmarshal([]byte(text), &document)
	if err == nil && len(document.Content) > 0 && document.Content[0].Tag != "!!null" {
		f.top = document.Content[0]
		err = f.top.Decode(&f.lefthookConfig)
	}
	if err != nil {
		problem, _, _ := strings.Cut(strings.Join(strings.Fields(err.Error()), " "), " into ")
		return nil, fmt.Errorf("not valid settings for lefthook (%s); correct it and try again", problem)
	}
	return f, nil
}

func (f *yamlFile) String() string { return strings.Join(f.lines, "") }

func entry(mapping *yaml.Node, name string) (key, value *yaml.Node) {
	for i := 0; mapping != nil && mapping.Kind == yaml.MappingNode && i < len(mapping.Content); i += 2 {
		if mapping.Content[i].Value == name {
			return mapping.Content[i], mapping.Content[i+1]
		}
	}
	return nil, nil
}

func addYAMLCheck(text string) (string, error) {
	if text == "" {
		return newLefthook, nil
	}
	f, err := readYAML(text)
	if err != nil || f.checks() {
		return text, err
	}
	f.addCheck()
	// A new key would hide the jobs that an anchor brings in.
	added, err := readYAML(f.String())
	if err != nil || !added.checks() || added.count() != f.count()+1 {
		return "", cannotAdd()
	}
	return f.String(), nil
}

func (f *yamlFile) count() int { return len(f.PreCommit.Jobs) + len(f.PreCommit.Commands) }

// addCheck goes down the path as far as it exists, and writes the rest there.
func (f *yamlFile) addCheck() {
	path := []string{preCommit, "jobs"}
	if _, taken := f.PreCommit.Commands[checkName]; len(f.PreCommit.Commands) > 0 && len(f.PreCommit.Jobs) == 0 && !taken {
		path[1] = "commands"
	}
	job := []string{"- name: " + checkName, "  run: " + checkCommand}
	inline := "{name: " + checkName + ", run: " + checkCommand + "}"
	unit := f.indentUnit()
	if path[1] == "commands" {
		job, inline = []string{checkName + ":", unit + "run: " + checkCommand}, checkName+": {run: "+checkCommand+"}"
	}
	var key *yaml.Node
	parent := f.top
	for ; len(path) > 0; path = path[1:] {
		k, value := entry(parent, path[0])
		if k == nil {
			break
		}
		key, parent = k, value
	}
	for _, name := range slices.Backward(path) {
		job = append([]string{name + ":"}, indented(unit, job)...)
		if name == "jobs" {
			inline = "jobs: [" + inline + "]"
		} else {
			inline = name + ": {" + inline + "}"
		}
	}
	switch {
	case parent != nil && parent.Style&yaml.FlowStyle != 0:
		f.insertInline(parent, inline)
	case key == nil:
		f.appendBlock(job)
	case len(parent.Content) == 0:
		f.replaceAt(parent, parent.Value, "") // `~` or `null`
		f.insertAfter(key.Line, indented(f.indentOf(key)+unit, job))
	default:
		f.insertAfter(key.Line, indented(f.childIndent(key), job))
	}
}

func indented(indent string, lines []string) (result []string) {
	for _, line := range lines {
		result = append(result, indent+line)
	}
	return result
}

func leadingSpace(line string) string { return line[:len(line)-len(strings.TrimLeft(line, " "))] }

func isContent(line string) bool {
	line = strings.Trim(line, blank)
	return line != "" && line[0] != '#'
}

func (f *yamlFile) indentOf(node *yaml.Node) string { return leadingSpace(f.lines[node.Line-1]) }

func (f *yamlFile) childIndent(key *yaml.Node) string {
	below := f.lines[key.Line:]
	if i := slices.IndexFunc(below, isContent); i >= 0 {
		return leadingSpace(below[i])
	}
	return ""
}

func (f *yamlFile) indentUnit() string {
	for i := 1; f.top != nil && i < len(f.top.Content); i += 2 {
		if key, value := f.top.Content[i-1], f.top.Content[i]; value.Kind == yaml.MappingNode && value.Style&yaml.FlowStyle == 0 {
			return strings.TrimPrefix(f.childIndent(key), f.indentOf(key))
		}
	}
	return "  "
}

func (f *yamlFile) insertAfter(line int, block []string) {
	f.lines[line-1] = strings.TrimRight(f.lines[line-1], "\r\n") + f.end + strings.Join(block, f.end) + f.end
}

// appendBlock adds a key to the top mapping, before any marker that ends the document.
func (f *yamlFile) appendBlock(block []string) {
	last := len(f.lines)
	if f.top != nil {
		block = indented(f.indentOf(f.top), block)
		if i := slices.IndexFunc(f.lines[f.top.Line:], func(line string) bool {
			return strings.HasPrefix(line, "...") || strings.HasPrefix(line, "---")
		}); i >= 0 {
			last = f.top.Line + i
		}
	}
	f.insertAfter(last, block)
}

// replaceAt replaces the first old from a node's place on.
func (f *yamlFile) replaceAt(node *yaml.Node, old, with string) {
	if old == "" {
		return
	}
	line := []rune(f.lines[node.Line-1])
	at := min(node.Column-1, len(line))
	f.lines[node.Line-1] = string(line[:at]) + strings.Replace(string(line[at:]), old, with, 1)
}

func (f *yamlFile) insertInline(parent *yaml.Node, text string) {
	bracket := "{"
	if parent.Kind == yaml.SequenceNode {
		bracket = "["
	}
	if len(parent.Content) > 0 {
		text += ", "
	}
	f.replaceAt(parent, bracket, bracket+text)
}

func removeYAMLCheck(text string) (string, error) {
	if strings.ReplaceAll(text, "\r\n", "\n") == newLefthook {
		return "", nil
	}
	f, err := readYAML(text)
	if err != nil {
		return "", err
	}
	f.removeCheck()
	if _, err := readYAML(f.String()); err != nil {
		return "", fmt.Errorf("the job that runs `%s` cannot be taken out safely; remove it yourself and try again", checkCommand)
	}
	return f.String(), nil
}

func (f *yamlFile) removeCheck() {
	hookKey, hook := entry(f.top, preCommit)
	for _, style := range []string{"jobs", "commands"} {
		listKey, list := entry(hook, style)
		if list == nil {
			continue
		}
		for i, job := range list.Content {
			if _, run := entry(job, "run"); run == nil || run.Value != checkCommand {
				continue
			}
			first, size := job, 1
			if list.Kind == yaml.MappingNode {
				first, size = list.Content[i-1], 2
			}
			if list.Style&yaml.FlowStyle != 0 {
				f.cutInline(first)
				return
			}
			f.cutBlock(first.Line)
			if len(list.Content) == size {
				f.lines[listKey.Line-1] = ""
				if len(hook.Content) == 2 {
					f.cutKey(hookKey)
				}
			}
			return
		}
	}
}

// cutBlock empties a line and those indented below it, but for comments.
func (f *yamlFile) cutBlock(line int) {
	depth := len(leadingSpace(f.lines[line-1]))
	f.lines[line-1] = ""
	for i := line; i < len(f.lines); i++ {
		if isContent(f.lines[i]) {
			if len(leadingSpace(f.lines[i])) <= depth {
				return
			}
			f.lines[i] = ""
		}
	}
}

// cutKey also takes the empty line that appendBlock leaves above the file's last key.
func (f *yamlFile) cutKey(key *yaml.Node) {
	f.lines[key.Line-1] = ""
	if above := key.Line - 2; above >= 0 && f.lines[above] == f.end && strings.Join(f.lines[key.Line:], "") == "" {
		f.lines[above] = ""
	}
}

func (f *yamlFile) cutInline(first *yaml.Node) {
	line := []rune(f.lines[first.Line-1])
	_, rest, _ := strings.Cut(string(line[first.Column-1:]), "}")
	f.lines[first.Line-1] = string(line[:first.Column-1]) + strings.TrimLeft(rest, ", ")
}
