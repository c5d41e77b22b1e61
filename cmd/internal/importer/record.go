package importer

import (
	"encoding/json"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/tidwall/gjson"
)

// record is a JSON object of another tool, with its keys in lower case. Those
// tools mix numbers, strings and null freely, so values are read loosely.
type record map[string]gjson.Result

func recordOf(value gjson.Result) record {
	r := record{}
	if value.IsObject() {
		for key, field := range value.Map() {
			r[strings.ToLower(key)] = field
		}
	}
	return r
}

func (r record) hasAny(keys ...string) bool {
	return slices.ContainsFunc(keys, func(key string) bool { return r[key].Exists() })
}

func (r record) text(key string) string { return textOf(r[key]) }

// textOf keeps a number as written, so that 3.10 is not 3.1. But 3.0 is 3.
func textOf(value gjson.Result) string {
	if value.Type == gjson.Number {
		return strings.TrimSuffix(value.Raw, ".0")
	}
	return strings.TrimSpace(value.String())
}

// leaveOutOf counts those of the fields that hold something.
func (b *backlog) leaveOutOf(r record, fields ...string) {
	for _, field := range fields {
		if text := r.text(field); text != "" && text != "[]" {
			b.leaveOut(field)
		}
	}
}

// leadingJSON is the object or array that text starts with, unchecked.
func leadingJSON(text string) gjson.Result {
	if text = strings.TrimSpace(text); strings.HasPrefix(text, "{") || strings.HasPrefix(text, "[") {
		return gjson.Parse(text)
	}
	return gjson.Result{}
}

// firstRecord is the object that text starts with, in an array or not.
func firstRecord(text string) record {
	value := leadingJSON(text)
	if value.IsArray() {
		value = value.Get("0")
	}
	return recordOf(value)
}

// jsonRecords lists the objects of a text that holds them one after another, or in arrays.
func jsonRecords(src source) (values []gjson.Result, err error) {
	for decoder := json.NewDecoder(strings.NewReader(src.text)); ; {
		var raw json.RawMessage
		start := int(decoder.InputOffset())
		if err := decoder.Decode(&raw); errors.Is(err, io.EOF) {
			return values, nil
		} else if err != nil {
			return nil, jsonError(src, start, err)
		}
		if values = append(values, gjson.ParseBytes(raw).Array()...); len(values) > maxTasks {
			return nil, tooManyTasks(src.name)
		}
	}
}

func jsonError(src source, start int, err error) error {
	rest := strings.TrimLeft(src.text[start:], " \t\n")
	offset := len(src.text) - len(rest)
	// A decoder's own offsets leave out the space between values.
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(rest), new(json.RawMessage))); ok {
		offset += max(int(syntax.Offset)-1, 0)
	}
	return src.at(1+strings.Count(src.text[:offset], "\n")).Errorf("not valid JSON: %w; mend it on or just before this line, or export the file again", err)
}
