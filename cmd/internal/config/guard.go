package config

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"mvdan.cc/sh/v3/syntax"

	"sdj/cmd/internal/textfile"
	"sdj/hooks"
)

// GuardFile configures the guard.
const GuardFile = ".specdojo/guard.yaml"

// LoadGuard reads guard.yaml and the rules file. It never fails, so that the
// guard never does: a faulty key keeps its default, and is listed in Problems.
func LoadGuard(root string) hooks.Settings {
	s := hooks.Settings{
		File: GuardFile, RulesFile: "governance/rules.yaml", OpenPR: true,
		SpecGate: hooks.SpecGate{Paths: []string{"scratch/specs/**"}, EnvName: "SDJ_ARCHITECT_CONTEXT", EnvValue: "architect", Expires: time.Hour},
		Obligations: hooks.Obligations{
			After: []string{"orchestrator"}, Exempt: []string{"session-manager"},
			Records: []string{".claude/sessions/memo.md", ".claude/sessions/token-usage.yaml"},
		},
	}
	var faults problems
	if doc := faults.parse(root, GuardFile); doc != nil {
		faults.readGuard(doc, &s)
	}
	rules := loadRules(root, s.RulesFile)
	s.Rules, s.Problems = rules.enforced, map[string][]string{GuardFile: faults, s.RulesFile: rules.problems}
	return s
}

// problems collects the faults of a file, so that one does not hide the rest.
type problems []string

func (p *problems) add(err error) (sound bool) {
	if err != nil {
		*p = append(*p, err.Error())
	}
	return err == nil
}

// parse returns nil for a file that is missing or unreadable.
func (p *problems) parse(root, name string) *textfile.Document {
	text, err := readFile(root, name)
	if errors.Is(err, fs.ErrNotExist) || !p.add(err) {
		return nil
	}
	doc, err := textfile.Parse(name, text)
	if !p.add(err) {
		return nil
	}
	return doc
}

type readers map[string]func(textfile.Field)

// read hands each key of a mapping to its reader.
func (p *problems) read(doc *textfile.Document, name string, known readers) {
	fields, err := doc.Fields(name)
	p.add(err)
	for _, field := range fields {
		if read := known[field.Key]; read != nil {
			read(field)
		} else {
			p.add(field.At.Errorf("unknown key %.60q; the nearest known key is %q", field.Key, textfile.Nearest(field.Key, slices.Sorted(maps.Keys(known)))))
		}
	}
}

func (p *problems) section(known readers) func(textfile.Field) {
	return func(f textfile.Field) { p.read(f.Value, f.Key, known) }
}

// value calls set only with a value that is there and sound.
func value[T any](p *problems, set func(T)) func(textfile.Field) {
	return func(f textfile.Field) {
		var v *T
		if p.add(f.Decode(&v)) && v != nil {
			set(*v)
		}
	}
}

func (p *problems) readGuard(doc *textfile.Document, s *hooks.Settings) {
	gate, duties := &s.SpecGate, &s.Obligations
	p.read(doc, "the top level", readers{
		"spec_gate": p.section(readers{
			"paths":       value(p, func(v []innerGlob) { gate.Paths = plain(v) }),
			"env":         value(p, func(v variable) { gate.EnvName, gate.EnvValue = v.name, v.value }),
			"marker_file": value(p, func(v innerPath) { gate.MarkerFile = string(v) }),
			"expires":     value(p, func(v Duration) { gate.Expires = v.Duration }),
		}),
		"obligations": p.section(readers{
			"after":   value(p, func(v []string) { duties.After = v }),
			"exempt":  value(p, func(v []string) { duties.Exempt = v }),
			"records": value(p, func(v []innerPath) { duties.Records = plain(v) }),
		}),
		"rules":   value(p, func(v innerPath) { s.RulesFile = string(v) }),
		"open_pr": value(p, func(v bool) { s.OpenPR = v }),
	})
}

func plain[T ~string](values []T) []string {
	texts := make([]string, len(values))
	for i, v := range values {
		texts[i] = string(v)
	}
	return texts
}

// innerPath is a path below the top of the checkout.
type innerPath string

func (p *innerPath) UnmarshalText(text []byte) error {
	name := filepath.Clean(strings.TrimSpace(string(text)))
	if !filepath.IsLocal(name) || name == "." || strings.HasPrefix(name, "~/") || strings.ContainsAny(name, "\n\\") {
		return fmt.Errorf("%.80q is not a path inside the repository; write it from the top, with forward slashes", text)
	}
	*p = innerPath(name)
	return nil
}

// innerGlob is a glob below the top of the checkout. It may start with a slash, as in .gitignore.
type innerGlob string

func (g *innerGlob) UnmarshalText(text []byte) error {
	var name innerPath
	err := cmp.Or(new(Glob).UnmarshalText(text), name.UnmarshalText(bytes.TrimPrefix(text, []byte("/"))))
	if *g = innerGlob(name); bytes.HasSuffix(text, []byte("/")) {
		*g += "/**"
	}
	return err
}

// variable is NAME=value, or NAME for any value.
type variable struct{ name, value string }

func (v *variable) UnmarshalText(text []byte) error {
	name, value, _ := strings.Cut(string(text), "=")
	if v.name, v.value = strings.TrimSpace(name), strings.TrimSpace(value); !syntax.ValidName(v.name) {
		return fmt.Errorf("%.40q is not a variable; write NAME=value", text)
	}
	return nil
}
