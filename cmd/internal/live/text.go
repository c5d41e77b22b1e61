package live

import (
	"fmt"
	"strings"
	"time"

	"github.com/rivo/uniseg"

	"sdj/cmd/internal/runner"
	"sdj/cmd/internal/view"
)

// style is an SGR parameter.
type style string

const (
	plain  style = ""
	bold   style = "1"
	faint  style = "2"
	red    style = "31"
	green  style = "32"
	yellow style = "33"
	blue   style = "34"
	cyan   style = "36"
)

func styleOf(phase runner.Phase) style {
	switch phase {
	case runner.PhaseDone:
		return green
	case runner.PhaseBlocked, runner.PhaseError:
		return red
	case runner.PhaseEdit, runner.PhaseReview, runner.PhaseReport:
		return cyan
	case runner.PhaseWaiting, runner.PhaseRepair, runner.PhaseNotice, runner.PhaseInterrupted, runner.PhaseReleased:
		return yellow
	default:
		return blue
	}
}

// span is text that is safe for a terminal.
type span struct {
	style style
	text  string
}

type line []span

// render cuts the line off at a number of cells.
func (l line) render(width int, colour bool) string {
	var out strings.Builder
	for _, s := range l {
		text := clip(s.text, width)
		if colour && s.style != plain && text != "" {
			fmt.Fprintf(&out, "\x1b[%sm%s\x1b[m", s.style, text)
		} else {
			out.WriteString(text)
		}
		if width -= uniseg.StringWidth(text); text != s.text {
			break
		}
	}
	return out.String()
}

func clip(text string, width int) string {
	if width < 1 {
		return ""
	}
	used, fits := 0, 0
	for characters := uniseg.NewGraphemes(text); characters.Next(); {
		if used += characters.Width(); used > width {
			return text[:fits] + "…"
		} else if used < width {
			_, fits = characters.Positions()
		}
	}
	return text
}

// column is anyone's text in exactly width cells, and a gap.
func column(text string, width int) string {
	text = clip(view.Line(text), width)
	return text + strings.Repeat(" ", max(width-uniseg.StringWidth(text), 0)+2)
}

func clock(d time.Duration) string {
	seconds := int(max(d, 0).Seconds())
	if seconds < 3600 {
		return fmt.Sprintf("%d:%02d", seconds/60, seconds%60)
	}
	return fmt.Sprintf("%d:%02d:%02d", seconds/3600, seconds/60%60, seconds%60)
}

// String is empty while no cost is known, and ends in a plus if only a part is.
func (c cost) String() string {
	switch {
	case !c.known:
		return ""
	case c.unknown:
		return view.Dollars(c.usd) + "+"
	}
	return view.Dollars(c.usd)
}
