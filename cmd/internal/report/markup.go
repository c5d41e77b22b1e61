package report

import (
	"fmt"
	"html"
	"io"

	"sdj/cmd/internal/view"
)

// markup is HTML of our own. A constant converts to it by itself; a string
// variable does not, and so can reach the page only as an escaped argument.
// It stands in for html/template, which would slow every command's start.
type markup string

type page struct{ w io.Writer }

// put writes format, with every argument but a number escaped.
func (p page) put(format markup, args ...any) {
	for i, arg := range args {
		switch arg.(type) {
		case int, float64:
		default:
			args[i] = html.EscapeString(view.Text(fmt.Sprint(arg)))
		}
	}
	fmt.Fprintf(p.w, string(format), args...)
}
