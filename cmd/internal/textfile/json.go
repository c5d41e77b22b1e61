package textfile

import (
	"encoding/json"
	"fmt"
	"strings"

	"go.yaml.in/yaml/v3"
)

// jsonParser builds YAML nodes from valid JSON. The YAML parser cannot stand in:
// it rejects surrogate pairs, which is how many JSON writers spell an emoji.
type jsonParser struct {
	*json.Decoder
	text         string
	offset, line int
}

func parseJSON(text string) (*yaml.Node, error) {
	p := jsonParser{Decoder: json.NewDecoder(strings.NewReader(text)), text: text, line: 1}
	p.UseNumber()
	return p.node()
}

func (p *jsonParser) node() (*yaml.Node, error) {
	token, err := p.Token()
	if err != nil {
		return nil, err
	}
	end := int(p.InputOffset())
	p.line += strings.Count(p.text[p.offset:end], "\n")
	p.offset = end
	n := &yaml.Node{Kind: yaml.ScalarNode, Line: p.line}
	switch token {
	case json.Delim('{'):
		n.Kind = yaml.MappingNode
		return n, p.children(n)
	case json.Delim('['):
		n.Kind = yaml.SequenceNode
		return n, p.children(n)
	case nil:
		n.Tag = nullTag
	default:
		n.Value = fmt.Sprint(token)
	}
	return n, nil
}

func (p *jsonParser) children(parent *yaml.Node) error {
	for p.More() {
		child, err := p.node()
		if err != nil {
			return err
		}
		parent.Content = append(parent.Content, child)
	}
	_, err := p.Token()
	return err
}
