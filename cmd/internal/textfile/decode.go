package textfile

import (
	"encoding"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"
)

const (
	maxDepth = 64
	// aliasAllowance is how many bytes aliases may add to a document.
	aliasAllowance = 16 << 20
	// nodeCost makes repeating empty values count against that allowance.
	nodeCost = 8
)

// ListUnmarshaler is a type that may be written as a list of plain values.
type ListUnmarshaler interface {
	UnmarshalList(items []string) error
}

// Decode fills the value that target points to. Struct fields are named by
// their `key` tag, in any letter case; an unknown or repeated key is an error.
// A string gets the text as written, so 1.10 and 007 survive. One value stands
// for a list of one. An absent or empty value leaves the target as it was, so
// defaults can be set beforehand.
func (d *Document) Decode(target any) error {
	return d.decoder().value(d.root, reflect.ValueOf(target).Elem(), "the top level")
}

type decoder struct {
	*Document
	budget  int
	layouts map[reflect.Type]*layout
}

func (d *Document) decoder() *decoder {
	return &decoder{Document: d, budget: d.weight + aliasAllowance, layouts: map[reflect.Type]*layout{}}
}

func cost(n *yaml.Node) int { return nodeCost + len(n.Value) }

// weight is what it costs to visit each value once.
func weight(n *yaml.Node) int {
	sum := cost(n)
	for _, child := range n.Content {
		sum += weight(child)
	}
	return sum
}

// resolve follows an alias and charges for the visit, which stops alias bombs.
func (d *decoder) resolve(n *yaml.Node) (*yaml.Node, error) {
	if n.Alias != nil {
		n = n.Alias
	}
	if d.budget -= cost(n); d.budget < 0 {
		return nil, d.at(n).Errorf("aliases repeat more than %d MiB of data; write the values out", aliasAllowance>>20)
	}
	if n.Style&yaml.TaggedStyle != 0 && !strings.HasPrefix(n.Tag, "!!") || d.bangs[place{n.Line, n.Column}] {
		return nil, d.at(n).Errorf("YAML reads a leading ! as a tag and would drop it; put the value in quotes")
	}
	return n, nil
}

func (d *decoder) value(n *yaml.Node, v reflect.Value, key string) error {
	n, err := d.resolve(n)
	if err != nil || isNull(n) {
		return err
	}
	if v.Kind() == reflect.Pointer {
		v.Set(reflect.New(v.Type().Elem()))
		v = v.Elem()
	}
	if list, ok := v.Addr().Interface().(ListUnmarshaler); ok && n.Kind == yaml.SequenceNode {
		return d.customList(n, list, key)
	}
	if _, ok := v.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return d.scalar(n, v, key)
	}
	switch v.Kind() {
	case reflect.Struct:
		return d.structure(n, v, key)
	case reflect.Map:
		return d.dictionary(n, v, key)
	case reflect.Slice:
		return d.list(n, v, key)
	default:
		return d.scalar(n, v, key)
	}
}

func (d *decoder) list(n *yaml.Node, v reflect.Value, key string) error {
	items := n.Content
	if n.Kind != yaml.SequenceNode {
		items, d.budget = []*yaml.Node{n}, d.budget+cost(n) // it is about to be charged again
	}
	v.Set(reflect.MakeSlice(v.Type(), len(items), len(items)))
	for i, item := range items {
		if isNull(item) || item.Alias != nil && isNull(item.Alias) {
			return d.at(item).Errorf("%s: an entry is empty; remove it, or quote it if it is text", key)
		}
		if err := d.value(item, v.Index(i), key); err != nil {
			return err
		}
	}
	return nil
}

func (d *decoder) customList(n *yaml.Node, target ListUnmarshaler, key string) error {
	var items []string
	if err := d.list(n, reflect.ValueOf(&items).Elem(), key); err != nil {
		return err
	}
	if err := target.UnmarshalList(items); err != nil {
		return d.at(n).Errorf("%s: %w", key, err)
	}
	return nil
}

func (d *decoder) scalar(n *yaml.Node, v reflect.Value, key string) error {
	if n.Kind != yaml.ScalarNode {
		return d.at(n).Errorf("%s: expected a single value; put it in quotes if it holds \": \" or starts with [ or {", key)
	}
	if err := setScalar(v, n.Value); err != nil {
		return d.at(n).Errorf("%s: %w", key, err)
	}
	return nil
}

func setScalar(v reflect.Value, text string) error {
	if custom, ok := v.Addr().Interface().(encoding.TextUnmarshaler); ok {
		return custom.UnmarshalText([]byte(text))
	}
	switch v.Kind() {
	case reflect.String:
		v.SetString(text)
	case reflect.Bool:
		word, err := OneOf(text, "true", "false", "yes", "no", "on", "off")
		if err != nil {
			return fmt.Errorf("%.40q is not true or false", text)
		}
		v.SetBool(word == "true" || word == "yes" || word == "on")
	case reflect.Int, reflect.Float64:
		return setNumber(v, text)
	default:
		return errors.New("cannot be read into " + v.Type().String())
	}
	return nil
}

func setNumber(v reflect.Value, text string) error {
	number, err := strconv.ParseFloat(strings.TrimSpace(text), 64)
	switch {
	case err != nil || math.IsNaN(number) || math.Abs(number) > math.MaxInt32:
		return fmt.Errorf("%.40q is not a number between -%[2]d and %[2]d", text, math.MaxInt32)
	case v.CanFloat():
		v.SetFloat(number)
	case number != math.Trunc(number):
		return fmt.Errorf("%.40q is not a whole number", text)
	default:
		v.SetInt(int64(number))
	}
	return nil
}
