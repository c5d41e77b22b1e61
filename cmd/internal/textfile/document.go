package textfile

import (
	"encoding/json"
	"errors"
	"io"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

const nullTag = "!!null"

// Document is parsed YAML or JSON.
type Document struct {
	name string
	size int
	root *yaml.Node
}

// Parse reads one YAML or JSON document. Text without any is an empty document.
func Parse(name, text string) (*Document, error) {
	doc := &Document{name: name, size: len(text)}
	var err error
	if json.Valid([]byte(text)) {
		doc.root, err = parseJSON(text)
	} else {
		err = doc.parseYAML(text)
	}
	return doc, err
}

func (d *Document) parseYAML(text string) error {
	d.root = &yaml.Node{Kind: yaml.ScalarNode, Tag: nullTag}
	for decoder := yaml.NewDecoder(strings.NewReader(text)); ; {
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

func (d *Document) syntaxError(err error) error {
	at, problem := Pos{File: d.name}, strings.TrimPrefix(err.Error(), "yaml: ")
	if rest, ok := strings.CutPrefix(problem, "line "); ok {
		var line string
		line, problem, _ = strings.Cut(rest, ": ")
		at.Line, _ = strconv.Atoi(line)
	}
	return at.Errorf("not valid YAML or JSON: %s; indent with spaces, close every bracket, and quote text that holds \": \" or starts with a symbol", problem)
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
