package textfile

import (
	"reflect"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"
)

// layout is what Decode needs to know about a struct type.
type layout struct {
	keys   []string
	fields [][]int // the field of each key
	pos    []int   // the field of type Pos, if any
}

func (d *decoder) layoutOf(t reflect.Type) *layout {
	if known := d.layouts[t]; known != nil {
		return known
	}
	l := &layout{}
	for _, field := range reflect.VisibleFields(t) {
		if field.Type == reflect.TypeFor[Pos]() {
			l.pos = field.Index
		} else if key := field.Tag.Get("key"); key != "" {
			l.keys, l.fields = append(l.keys, key), append(l.fields, field.Index)
		}
	}
	d.layouts[t] = l
	return l
}

func (d *decoder) structure(n *yaml.Node, v reflect.Value, key string) error {
	l := d.layoutOf(v.Type())
	if l.pos != nil {
		v.FieldByIndex(l.pos).Set(reflect.ValueOf(d.at(n)))
	}
	entries, err := d.entries(n, key, 0)
	if err != nil {
		return err
	}
	for _, e := range entries {
		i := slices.Index(l.keys, e.key)
		if i < 0 {
			return e.at.Errorf("unknown key %.60q; the nearest known key is %q", e.key, Nearest(e.key, l.keys))
		}
		if err := d.value(e.value, v.FieldByIndex(l.fields[i]), e.key); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) dictionary(n *yaml.Node, v reflect.Value, key string) error {
	entries, err := d.entries(n, key, 0)
	if err != nil {
		return err
	}
	if v.IsNil() {
		v.Set(reflect.MakeMap(v.Type()))
	}
	for _, e := range entries {
		name, item := reflect.New(v.Type().Key()).Elem(), reflect.New(v.Type().Elem()).Elem()
		if err := setScalar(name, e.key); err != nil {
			return e.at.Errorf("%s: %w", key, err)
		}
		if err := d.value(e.value, item, e.key); err != nil {
			return err
		}
		v.SetMapIndex(name, item)
	}
	return nil
}

type entry struct {
	key   string // in lower case
	at    Pos
	value *yaml.Node
}

// entries lists a mapping's own keys, then those that only a `<<` brings in.
func (d *decoder) entries(n *yaml.Node, key string, depth int) ([]entry, error) {
	if n.Kind != yaml.MappingNode {
		return nil, d.at(n).Errorf("%s: expected \"key: value\" pairs; check the indentation and the space after each colon", key)
	}
	entries := make([]entry, 0, len(n.Content)/2)
	var inherited []entry
	lines := map[string]int{}
	for pair := range slices.Chunk(n.Content, 2) {
		name, err := d.resolve(pair[0])
		if err != nil {
			return nil, err
		}
		e := entry{strings.ToLower(strings.TrimSpace(name.Value)), d.at(pair[0]), pair[1]}
		if first, repeated := lines[e.key]; repeated {
			return nil, e.at.Errorf("the key %.60q is already set on line %d; keep one of the two", e.key, first)
		}
		lines[e.key] = e.at.Line
		if name.Tag != "!!merge" {
			entries = append(entries, e)
		} else if inherited, err = d.merged(e.value, depth+1); err != nil {
			return nil, err
		}
	}
	for _, e := range inherited {
		if _, set := lines[e.key]; !set {
			entries, lines[e.key] = append(entries, e), e.at.Line
		}
	}
	return entries, nil
}

// merged lists the entries of the mapping, or mappings, that a `<<` names.
func (d *decoder) merged(n *yaml.Node, depth int) ([]entry, error) {
	if depth > maxDepth {
		return nil, d.at(n).Errorf("<< is nested more than %d deep; write the values out", maxDepth)
	}
	n, err := d.resolve(n)
	if err != nil {
		return nil, err
	}
	if n.Kind != yaml.SequenceNode {
		return d.entries(n, "<<", depth)
	}
	var all []entry
	for _, source := range n.Content {
		entries, err := d.merged(source, depth+1)
		if err != nil {
			return nil, err
		}
		all = append(all, entries...)
	}
	return all, nil
}
