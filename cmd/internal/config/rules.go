package config

import (
	"cmp"
	"slices"
	"strings"

	"sdj/cmd/internal/textfile"
	"sdj/hooks"
	"sdj/hooks/shell"
)

// maxRuleFields bounds the work that aliases can cause.
const maxRuleFields = 100_000

// ruleBook is a rules file (HOOK-006). It may hold keys of the project's own.
type ruleBook struct {
	problems
	enforced []hooks.Rule
	ids      []string // of all process rules
	fields   int
}

func loadRules(root, name string) *ruleBook {
	book := &ruleBook{}
	if doc := book.parse(root, name); doc != nil {
		book.readRules(doc)
	}
	return book
}

func (b *ruleBook) readRules(doc *textfile.Document) {
	fields, err := doc.Fields("the top level")
	if !b.add(err) {
		return
	}
	found := false
	for _, field := range fields {
		if field.Key != "gates" && field.Key != "process_rules" {
			continue
		}
		found = true
		for _, item := range field.Value.Items() {
			if b.readEntry(field.Key, item); b.fields > maxRuleFields {
				b.add(item.Pos().Errorf("the rules hold more than the limit of %d values; remove some", maxRuleFields))
				return
			}
		}
	}
	if !found {
		b.add(textfile.Pos{File: doc.Pos().File, Line: max(doc.Pos().Line, 1)}.Errorf("the file has neither gates nor process_rules; add one of the two"))
	}
}

func (b *ruleBook) readEntry(list string, item *textfile.Document) {
	fields, err := item.Fields(list)
	if b.fields += len(fields); !b.add(err) {
		return
	}
	text := func(key string) (text string) {
		if i := slices.IndexFunc(fields, func(f textfile.Field) bool { return f.Key == key }); i >= 0 && !b.add(fields[i].Decode(&text)) {
			return ""
		}
		if text = strings.TrimSpace(text); text == "" {
			b.add(item.Pos().Errorf("this entry of %s has no %s; add one", list, key))
		}
		return text
	}
	rule := hooks.Rule{ID: cmp.Or(text("id"), item.Pos().String()), Description: text("description"), Verdict: shell.Deny}
	if list == "gates" {
		return
	}
	b.ids = append(b.ids, rule.ID)
	severity := text("severity")
	for _, field := range fields {
		if field.Key == "deny" {
			b.enforce(rule, severity, field)
		}
	}
}

// enforce takes what is sound in a deny entry. In doubt about the severity, it denies.
func (b *ruleBook) enforce(rule hooks.Rule, severity string, deny textfile.Field) {
	switch strings.ToLower(severity) {
	case "warning", "warn":
		rule.Verdict = shell.Warn
	case "error", "":
	default:
		b.add(deny.At.Errorf("a rule with a deny entry has the severity error or warning; %.40q counts as error until you choose one", severity))
	}
	each := func(read func(textfile.Field)) func(textfile.Field) {
		return func(list textfile.Field) {
			for _, item := range list.Value.Items() {
				b.fields++
				read(textfile.Field{Key: list.Key, Value: item})
			}
		}
	}
	b.read(deny.Value, "deny", readers{
		"commands": each(value(&b.problems, func(c Command) { rule.Commands = append(rule.Commands, c) })),
		"paths":    each(value(&b.problems, func(g innerGlob) { rule.Paths = append(rule.Paths, string(g)) })),
	})
	if len(rule.Commands)+len(rule.Paths) > 0 {
		b.enforced = append(b.enforced, rule)
	}
}
