// Package schema derives JSON Schemas from the types that the files are read
// into. They describe the usual spelling; the readers also take any letter case.
package schema

import (
	"encoding"
	"reflect"
	"strings"

	"sdj/cmd/internal/config"
	"sdj/cmd/internal/textfile"
)

// Schema is the part of JSON Schema draft 7 that the files need.
type Schema struct {
	Dialect       string             `json:"$schema,omitempty"`
	Title         string             `json:"title,omitempty"`
	Type          []string           `json:"type,omitempty"`
	Enum          []string           `json:"enum,omitempty"`
	Pattern       string             `json:"pattern,omitempty"`
	Minimum       *int               `json:"minimum,omitempty"`
	Items         *Schema            `json:"items,omitempty"`
	AnyOf         []*Schema          `json:"anyOf,omitempty"`
	Required      []string           `json:"required,omitempty"`
	Properties    map[string]*Schema `json:"properties,omitempty"`
	PropertyNames *Schema            `json:"propertyNames,omitempty"`
	// Additional is false, or the schema of a map's values.
	Additional any `json:"additionalProperties,omitempty"`
}

func typed(names ...string) *Schema { return &Schema{Type: names} }

// text is read as written, so YAML's numbers and booleans are text too.
func text() *Schema { return typed("string", "number", "boolean") }

func oneOrList(one, item *Schema) *Schema {
	return &Schema{AnyOf: []*Schema{one, {Type: []string{"array"}, Items: item}}}
}

// describe follows textfile's rules for decoding into t.
func describe(t reflect.Type) *Schema {
	switch value := reflect.New(t).Interface().(type) {
	case textfile.ListUnmarshaler:
		return oneOrList(text(), text())
	case encoding.TextUnmarshaler:
		return checked(t, value)
	}
	switch t.Kind() {
	case reflect.Pointer:
		return describe(t.Elem())
	case reflect.Struct:
		return object(t)
	case reflect.Map:
		s := &Schema{Type: []string{"object", "null"}, Additional: describe(t.Elem())}
		if keys := describe(t.Key()); keys.Enum != nil {
			s.PropertyNames = keys
		}
		return s
	case reflect.Slice:
		item := describe(t.Elem())
		return oneOrList(item, item)
	case reflect.Bool:
		return typed("boolean")
	case reflect.Int:
		return typed("integer")
	case reflect.Float64:
		return typed("number")
	default:
		return text()
	}
}

func object(t reflect.Type) *Schema {
	s := &Schema{Type: []string{"object"}, Properties: map[string]*Schema{}, Required: required(t), Additional: false}
	if s.Required == nil {
		s.Type = append(s.Type, "null") // an empty file or section
	}
	for _, field := range reflect.VisibleFields(t) {
		if key := field.Tag.Get("key"); key != "" {
			s.Properties[key] = describe(field.Type)
		} else if field.Type == reflect.TypeFor[ownKeys]() {
			s.Additional = nil
		}
	}
	return s
}

// checked asks a type that checks its own text what it accepts.
func checked(t reflect.Type, value encoding.TextUnmarshaler) *Schema {
	accepts := func(text string) bool { return value.UnmarshalText([]byte(text)) == nil }
	if err := value.UnmarshalText([]byte("?")); err != nil {
		if _, choices, found := strings.Cut(err.Error(), "; use one of "); found {
			return &Schema{Enum: strings.Split(choices, ", ")}
		}
	}
	switch {
	case t.Kind() == reflect.Int, t.Kind() == reflect.Float64:
		s := typed("number")
		if !accepts("1.5") {
			s = typed("integer")
		}
		if s.Minimum = new(1); accepts("0") {
			s.Minimum = new(0)
		}
		return s
	case t.Name() == "Duration":
		return &Schema{Type: []string{"string"}, Pattern: `^( *[0-9.]+ *(ns|us|ms|s|m|h))+$`}
	case t == reflect.TypeFor[config.Date]():
		return &Schema{Type: []string{"string"}, Pattern: `^[0-9]{4}-[0-9]{2}-[0-9]{2}$`}
	default:
		return text()
	}
}
