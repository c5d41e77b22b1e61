package install

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/tailscale/hujson"
)

const (
	blank    = " \t\r\n"
	maxDepth = 200
)

// document is JSON, perhaps with comments, whose edits follow its own layout.
type document struct {
	root        hujson.Value
	end, indent string // both empty if it is on one line
}

// editJSON makes a text function of a change to the top object.
func editJSON(change func(*document, *hujson.Object) error) func(string) (string, error) {
	return func(text string) (string, error) {
		source := text
		if strings.Trim(text, blank) == "" {
			source = "{}" + lineEnd(text)
		}
		d, top, err := parseJSON(source)
		if err != nil {
			return "", err
		}
		if err := change(d, top); err != nil {
			return "", err
		}
		switch changed := d.root.String(); {
		case changed == source:
			return text, nil
		case strings.Join(strings.Fields(changed), "") == "{}":
			return "", nil
		default:
			return changed, nil
		}
	}
}

func parseJSON(text string) (*document, *hujson.Object, error) {
	if nesting(text) > maxDepth {
		return nil, nil, fmt.Errorf("nested deeper than the limit of %d; check that it is the right file", maxDepth)
	}
	root, err := hujson.Parse([]byte(text))
	if err != nil {
		return nil, nil, fmt.Errorf("not valid JSON (%s); correct it and try again", strings.TrimPrefix(err.Error(), "hujson: "))
	}
	top, isObject := root.Value.(*hujson.Object)
	if !isObject {
		return nil, nil, errors.New("not a JSON object; correct it and try again")
	}
	d := &document{root: root, end: lineEnd(text), indent: "  "}
	if len(top.Members) > 0 {
		before := string(top.Members[0].Name.BeforeExtra)
		if at := strings.LastIndexAny(before, "\r\n"); at >= 0 {
			d.indent = before[at+1 : len(before)-len(strings.TrimLeft(before[at+1:], " \t"))]
		} else if !strings.ContainsAny(strings.Trim(text, blank), "\r\n") {
			d.end, d.indent = "", ""
		}
	}
	return d, top, nil
}

// nesting is measured first, since the parser would overflow its stack.
func nesting(text string) (deepest int) {
	textAndComments := regexp.MustCompile(`(?s)"(?:[^"\\]|\\.)*"?|//[^\n]*|/\*.*?(?:\*/|$)`)
	depth := 0
	for _, c := range textAndComments.ReplaceAllString(text, "") {
		switch c {
		case '[', '{':
			depth++
			deepest = max(deepest, depth)
		case ']', '}':
			depth = max(depth-1, 0)
		}
	}
	return deepest
}

// indexOf finds the last member of a name, which is the one that counts.
func indexOf(object *hujson.Object, name string) int {
	for i, m := range slices.Backward(object.Members) {
		if m.Name.Value.(hujson.Literal).String() == name {
			return i
		}
	}
	return -1
}

// get is a member's value, or nil if it is missing or of another type.
func get[T hujson.ValueTrimmed](parent hujson.ValueTrimmed, name string) (value T) {
	if object, _ := parent.(*hujson.Object); object != nil {
		if i := indexOf(object, name); i >= 0 {
			value, _ = object.Members[i].Value.Value.(T)
		}
	}
	return value
}

// ensure is get, but adds the member as empty if it is missing or null. depth is the member's.
func ensure[T hujson.ValueTrimmed](d *document, object *hujson.Object, depth int, name, empty string) (T, error) {
	if indexOf(object, name) < 0 || string(get[hujson.Literal](object, name)) == "null" {
		d.set(object, depth, name, empty)
	}
	value, fits := object.Members[indexOf(object, name)].Value.Value.(T)
	if !fits {
		return value, fmt.Errorf("%q must have the form %c…%c; correct it and try again", name, empty[0], empty[1])
	}
	return value, nil
}

func (d *document) set(object *hujson.Object, depth int, name, content string) {
	value := d.value(depth, content)
	if i := indexOf(object, name); i >= 0 {
		object.Members[i].Value.Value = value.Value
		return
	}
	if d.end != "" {
		value.BeforeExtra = hujson.Extra(" ")
	}
	key := hujson.Value{Value: hujson.String(name), BeforeExtra: d.openLine(&object.AfterExtra, depth)}
	object.Members = append(object.Members, hujson.ObjectMember{Name: key, Value: value})
}

func (d *document) push(array *hujson.Array, depth int, content string) {
	value := d.value(depth, content)
	value.BeforeExtra = d.openLine(&array.AfterExtra, depth)
	array.Elements = append(array.Elements, value)
}

// value lays out compact JSON of our own.
func (d *document) value(depth int, content string) hujson.Value {
	if d.end != "" {
		var laidOut bytes.Buffer
		_ = json.Indent(&laidOut, []byte(content), strings.Repeat(d.indent, depth), d.indent)
		content = strings.ReplaceAll(laidOut.String(), "\n", d.end)
	}
	value, _ := hujson.Parse([]byte(content))
	return value
}

// openLine gives the space before a new last entry. Comments before the closing bracket stay where they were.
func (d *document) openLine(closing *hujson.Extra, depth int) hujson.Extra {
	comments := strings.TrimRight(string(*closing), blank)
	space := string((*closing)[len(comments):])
	if !strings.ContainsAny(space, "\r\n") {
		space = d.end + strings.Repeat(d.indent, depth-1)
	}
	*closing = hujson.Extra(space)
	end := d.end
	if comments != "" {
		end = cmp.Or(end, "\n")
	}
	return hujson.Extra(comments + end + strings.Repeat(d.indent, depth))
}

// drop removes entries, hands the comments before each to what follows it, and reports whether it found any.
func drop[T any](entries *[]T, closing *hujson.Extra, before func(*T) *hujson.Extra, unwanted func(T) bool) (found bool) {
	for i := len(*entries) - 1; i >= 0; i-- {
		if !unwanted((*entries)[i]) {
			continue
		}
		next := closing
		if i+1 < len(*entries) {
			next = before(&(*entries)[i+1])
		}
		comments := bytes.TrimRight(*before(&(*entries)[i]), blank)
		if len(comments) > 0 && !bytes.ContainsAny(*next, "\r\n") {
			comments = *before(&(*entries)[i])
		}
		*next = slices.Concat(comments, *next)
		*entries, found = slices.Delete(*entries, i, i+1), true
	}
	return found
}

func dropElements(array *hujson.Array, unwanted func(hujson.Value) bool) bool {
	return array != nil && drop(&array.Elements, &array.AfterExtra, func(v *hujson.Value) *hujson.Extra { return &v.BeforeExtra }, unwanted)
}

func dropMembers(object *hujson.Object, unwanted func(name string, value hujson.Value) bool) bool {
	return object != nil && drop(&object.Members, &object.AfterExtra,
		func(m *hujson.ObjectMember) *hujson.Extra { return &m.Name.BeforeExtra },
		func(m hujson.ObjectMember) bool { return unwanted(m.Name.Value.(hujson.Literal).String(), m.Value) })
}

// dropIfEmpty removes a member that holds nothing, not even a comment.
func dropIfEmpty(object *hujson.Object, member string) {
	dropMembers(object, func(name string, value hujson.Value) bool {
		return name == member && strings.Trim(value.String(), blank+"[]{}") == ""
	})
}

func textOf(parent hujson.ValueTrimmed, name string) string {
	return get[hujson.Literal](parent, name).String()
}

func quote(text string) string { return string(hujson.String(text)) }
