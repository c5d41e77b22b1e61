package textfile

import (
	"reflect"

	"go.yaml.in/yaml/v3"
)

// Field is one key of a mapping, in lower case, and its value.
type Field struct {
	Key   string
	At    Pos
	Value *Document
}

// Fields splits a mapping, for a reader that goes on after a fault or allows
// keys of its users' own. Errors call the mapping name. An empty value has no fields.
func (d *Document) Fields(name string) ([]Field, error) {
	if isNull(d.root) {
		return nil, nil
	}
	entries, err := d.decoder().entries(d.root, name, 0)
	fields := make([]Field, len(entries))
	for i, e := range entries {
		fields[i] = Field{e.key, e.at, d.part(e.value)}
	}
	return fields, err
}

// Items splits a list. One value stands for a list of one.
func (d *Document) Items() (items []*Document) {
	if !d.IsList() && !isNull(d.root) {
		return []*Document{d}
	}
	for _, n := range d.root.Content {
		items = append(items, d.part(n))
	}
	return items
}

// Pos is where the value starts.
func (d *Document) Pos() Pos { return d.at(d.root) }

// Decode fills target from the value, as Document.Decode does.
func (f Field) Decode(target any) error {
	return f.Value.decoder().value(f.Value.root, reflect.ValueOf(target).Elem(), f.Key)
}

func (d *Document) part(n *yaml.Node) *Document {
	if n.Alias != nil {
		n = n.Alias
	}
	part := *d
	part.root = n
	return &part
}
