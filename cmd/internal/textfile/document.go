package textfile

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

const nullTag = "!!null"

// Document is parsed YAML or JSON.
type Document struct {
	name   string
	text   string
	root   *yaml.Node
	bangs  map[place]bool
	weight int // of the whole text
}

// Parse reads one YAML or JSON document. Text without any is an empty document.
func Parse(name, text string) (*Document, error) {
	text = Unfence(text)
	doc := &Document{name: name, text: text}
	var err error
	if json.Valid([]byte(text)) {
		doc.root, err = parseJSON(text)
	} else {
		err = doc.parseYAML()
	}
	if err == nil {
		doc.weight = weight(doc.root)
	}
	return doc, err
}

// Unfence drops a Markdown code fence around the whole text, as a paste from a
// chat has. Line numbers stay as they were.
func Unfence(text string) string {
	inner, closed := strings.CutSuffix(strings.TrimRight(text, " \n"), "\n```")
	blank, fenced, _ := strings.Cut(inner, "```")
	if !closed || strings.TrimSpace(blank) != "" {
		return text
	}
	_, body, _ := strings.Cut(fenced, "\n")
	return blank + "\n" + body + "\n"
}

func (d *Document) parseYAML() error {
	d.root, d.bangs = &yaml.Node{Kind: yaml.ScalarNode, Tag: nullTag}, bangsIn(d.text)
	for decoder := yaml.NewDecoder(strings.NewReader(d.text)); ; {
		var next yaml.Node
		switch err := decoder.Decode(&next); {
		case errors.Is(err, io.EOF):
			return nil
		case err != nil:
			return d.syntaxError(err)
		case isNull(next.Content[0]):
		case !isNull(d.root):
			return d.at(&next).Errorf("a second YAML document starts here; remove the --- line and join the two")
		default:
			d.root = next.Content[0]
		}
	}
}

type place struct{ line, column int }

// bangsIn finds each "! " that may start a value. There the parser drops it
// without trace, which would invert a check like `! grep TODO`.
func bangsIn(text string) map[place]bool {
	if !strings.Contains(text, "! ") {
		return nil
	}
	bangs, at, before := map[place]bool{}, place{line: 1}, '\n'
	for i, r := range text {
		if at.column++; r == '\n' {
			at = place{line: at.line + 1}
		} else if strings.HasPrefix(text[i:], "! ") && strings.ContainsRune("\n:-,[{", before) {
			bangs[at] = true
		}
		if r != ' ' && r != '\t' {
			before = r
		}
	}
	return bangs
}

func (d *Document) syntaxError(err error) error {
	at, problem := Pos{File: d.name}, strings.TrimPrefix(err.Error(), "yaml: ")
	if rest, ok := strings.CutPrefix(problem, "line "); ok {
		var line string
		line, problem, _ = strings.Cut(rest, ": ")
		at.Line, _ = strconv.Atoi(line)
	}
	return at.Errorf("not valid YAML or JSON: %s; %s", problem, d.syntaxHint(at.Line))
}

// syntaxHint names causes that are hard to see. The parser may blame the line
// before or after the faulty one.
func (d *Document) syntaxHint(line int) string {
	lines := strings.SplitN(d.text, "\n", line+2)
	near := "\n" + strings.Join(lines[min(max(line-2, 0), len(lines)):min(line+1, len(lines))], "\n")
	switch {
	case strings.Contains(near, "\u00a0"):
		return "there is a no-break space on or next to this line; replace it with an ordinary space"
	case strings.Contains(near, " // ") || slices.ContainsFunc(lines, func(l string) bool { return strings.HasPrefix(strings.TrimSpace(l), "//") }):
		return "// does not start a comment; remove it, or use #"
	case strings.Contains(near, "\n\t"):
		return "indent with spaces, not tabs"
	}
	return `check the indentation, brackets and commas, and quote text that holds ": " or starts with a symbol`
}

// IsList reports whether the top level is a list.
func (d *Document) IsList() bool { return d.root.Kind == yaml.SequenceNode }

// CheckValues calls check with every key and value as written, and returns the
// first error with its place.
func (d *Document) CheckValues(check func(string) error) error {
	return d.checkValues(d.root, check)
}

func (d *Document) checkValues(n *yaml.Node, check func(string) error) error {
	if err := check(n.Value); err != nil {
		return d.at(n).Errorf("%w", err)
	}
	for _, child := range n.Content {
		if err := d.checkValues(child, check); err != nil {
			return err
		}
	}
	return nil
}

func (d *Document) at(n *yaml.Node) Pos { return Pos{d.name, n.Line} }

func isNull(n *yaml.Node) bool { return n.Kind == yaml.ScalarNode && n.Tag == nullTag }
