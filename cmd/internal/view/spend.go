package view

import (
	"fmt"
	"io"
	"maps"
	"slices"

	"sdj/events"
)

// Cost never shows an unknown cost as zero.
func Cost(s events.Spend) string {
	switch {
	case s.CostUSD == nil:
		return "cost unknown"
	case s.Uncounted > 0:
		return fmt.Sprintf("%s, and %s of unknown cost", Dollars(*s.CostUSD), Count(s.Uncounted, "run"))
	}
	return Dollars(*s.CostUSD)
}

// Dollars keeps the digits that tell a small amount from none.
func Dollars(usd float64) string {
	if usd > 0 && usd < 0.1 {
		return fmt.Sprintf("$%.4f", usd)
	}
	return fmt.Sprintf("$%.2f", usd)
}

// Spend is a number of agent runs with their tokens and cost.
func Spend(s events.Spend) string {
	text := Count(s.Runs, "agent run") + ", "
	if s.InputTokens+s.OutputTokens+s.CachedTokens > 0 {
		text += fmt.Sprintf("%d tokens in, %d out, %d cached, ", s.InputTokens, s.OutputTokens, s.CachedTokens)
	}
	return text + Cost(s)
}

// Bill writes a total and, if several members share it, each one's part.
func Bill(w io.Writer, bill events.Bill) {
	if bill.Total.Runs == 0 {
		return
	}
	fmt.Fprintln(w, Spend(bill.Total))
	if len(bill.ByMember) > 1 {
		for _, member := range slices.Sorted(maps.Keys(bill.ByMember)) {
			fmt.Fprintf(w, "  %s: %s\n", Line(member), Spend(bill.ByMember[member]))
		}
	}
}
