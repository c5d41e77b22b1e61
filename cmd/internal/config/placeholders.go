package config

import (
	"cmp"
	"regexp"
	"strings"
	"sync"
)

var placeholder = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\{\{[A-Za-z_][\w-]*\}\}|\$?\{[A-Za-z_][\w-]*\}`)
})

// Fill replaces each {name} in one pass, so that a value is never read as a
// template. {{name}} gives a literal {name}, and a shell's ${name} is left
// alone. So is a name without a value; the first of those is returned.
func (p Params) Fill(template string) (filled, unknown string) {
	filled = placeholder().ReplaceAllStringFunc(template, func(match string) string {
		name := match[1 : len(match)-1]
		if match[0] == '$' {
			return match
		}
		if name[0] == '{' {
			return name
		}
		if value, known := p[strings.ToLower(name)]; known {
			return value
		}
		unknown = cmp.Or(unknown, name)
		return match
	})
	return filled, unknown
}
