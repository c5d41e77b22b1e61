package textfile

import (
	"errors"
	"fmt"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
	"pgregory.net/rapid"

	"sdj/gitcore"
)

type item struct {
	ID    string   `key:"id"`
	Needs []string `key:"needs"`
	Count int      `key:"count"`
	Flag  bool     `key:"flag"`
}

func decode(raw string) (items []item, err error) {
	text, err := Read(strings.NewReader(raw), "f", 4)
	if err != nil {
		return nil, err
	}
	doc, err := Parse("f", text)
	if err != nil {
		return nil, err
	}
	err = doc.Decode(&items)
	return items, err
}

func TestSpellingsGiveOneResult(t *testing.T) {
	const clean = "- id: 1.10\n  needs: [007, é😀]\n  count: 10\n  flag: true\n"
	utf16, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(clean)
	want := []item{{"1.10", []string{"007", "é😀"}, 10, true}}
	for name, text := range map[string]string{
		"clean": clean, "bom": "\ufeff" + clean, "utf16": utf16,
		"crlf":    strings.ReplaceAll(clean, "\n", "\r\n"),
		"fence":   "```yaml\n" + clean + "```\n",
		"markers": "# title\n---\n" + clean + "---\n",
		"case":    "- {ID: 1.10, Needs: [007, é😀], COUNT: 010, flag: Yes}",
		"merge":   "- {<<: [{id: other, count: 10}, {count: 3, flag: on}], id: 1.10, needs: [007, é😀]}",
		"json":    "[{\n\t\"id\": 1.10, \"needs\": [\"007\", \"\\u00e9\\ud83d\\ude00\"], \"count\": 10, \"flag\": true}]",
	} {
		if got, err := decode(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestBadInputNamesPlaceAndCause(t *testing.T) {
	bomb := "- &a0 {id: x}\n"
	for i := range 40 {
		bomb += fmt.Sprintf("- &a%d {<<: [*a%d, *a%[2]d, *a%[2]d]}\n", i+1, i)
	}
	for text, want := range map[string]string{
		"- id: a\n  neds: [b]":            `f:2: unknown key "neds"; the nearest known key is "needs"`,
		"[{\"id\": 1,\n\n\"flg\": 1}]":    `f:3: unknown key "flg"`,
		"- id: a\n  ID: b":                "f:2: the key \"id\" is already set on line 1",
		`[{"id": 1, "id": 2}]`:            "already set",
		"- id: a\n---\n- id: b":           "f:2: a second YAML document",
		"- id: a\n  needs: b: c":          "f:2: not valid YAML",
		"- id: !urgent fix":               "as a tag",
		"- needs: [a,! grep x]":           "as a tag",
		"- id:\t! grep x":                 "as a tag",
		"- id: ! grep x":                  "as a tag",
		"- id:\u00a0a\n  flag: no":        "no-break space",
		"- id: a\n\tflag: no":             "not tabs",
		"- id: {a: b}":                    "f:1: id: expected a single value",
		"- count: 1.5":                    "not a whole number",
		"- count: 1e99":                   "not a number",
		"- flag: maybe":                   "not true or false",
		"- needs: [a, ~]":                 "an entry is empty",
		"- id: a\n- id: caf\xe9\n":        "f:2: not UTF-8",
		"- &a {<<: *a}":                   "nested more than",
		bomb:                              "aliases repeat",
		strings.Repeat("[", 1<<20):        "max depth",
		strings.Repeat("- ", 1<<20):       "max depth",
		strings.Repeat("# note\n", 1<<20): "limit of 4 MiB",
	} {
		_, err := decode(text)
		if _, input := errors.AsType[*gitcore.InputError](err); !input || !strings.Contains(err.Error(), want) {
			t.Errorf("%.40q: got %.200v, want %q", text, err, want)
		}
	}
}

func TestOnlyAliasesUseTheirAllowance(t *testing.T) {
	mib := strings.Repeat("x", 1<<20)
	for text, refused := range map[string]bool{
		"- id: &a " + mib + "\n" + strings.Repeat("- id: *a\n", 15): false,
		"- id: &a " + mib + "\n" + strings.Repeat("- id: *a\n", 17): true,
		strings.Repeat("- needs: "+mib+"\n", 17):                    false,
	} {
		doc, err := Parse("f", text)
		if err == nil {
			err = doc.Decode(new([]item))
		}
		if (err != nil) != refused {
			t.Errorf("%.12q, %d bytes: got %v", text, len(text), err)
		}
	}
}

func TestPartsKeepALeadingBang(t *testing.T) {
	doc, _ := Parse("f", "command: ! grep x")
	fields, err := doc.Fields("the top level")
	if err != nil || fields[0].Decode(new(string)) == nil {
		t.Errorf("the ! was dropped in silence (%v)", err)
	}
}

func TestAnyTextDecodesOrIsAnInputError(t *testing.T) {
	pieces := []string{"- ", "id", "needs", ": ", "\n", "  ", "[", "]", "{", "}", ",", "&a ", "*a ", "<<", "~", "\"", "---", "? ", "1"}
	rapid.Check(t, func(t *rapid.T) {
		_, err := decode(strings.Join(rapid.SliceOf(rapid.SampledFrom(pieces)).Draw(t, "pieces"), ""))
		if _, input := errors.AsType[*gitcore.InputError](err); err != nil && !input {
			t.Fatal(err)
		}
	})
}
