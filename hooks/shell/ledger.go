package shell

import (
	"path"
	"slices"
	"strings"
)

func isLedgerRef(ref string) bool { return within(ref, "refs/sdj") || ref == "refs/*" }

func (g gitCall) writesLedger() bool {
	switch g.sub {
	case "push", "send-pack":
		return !g.dryRun() && slices.ContainsFunc(g.Operands, pushesLedger)
	case "fetch", "pull":
		return !g.Has("--dry-run") && slices.ContainsFunc(append(g.Values("--refmap"), g.From(1)...), fetchesIntoLedger)
	case "update-ref":
		return isLedgerRef(g.Operand(0)) || g.Has("--stdin") && slices.ContainsFunc(lines(g.content("-")), updatesLedger)
	case "symbolic-ref":
		return isLedgerRef(g.Operand(0)) && g.writes()
	case "refs":
		return g.writes() && (isLedgerRef(g.Operand(1)) || g.Operand(0) == "rename" && isLedgerRef(g.Operand(2)))
	}
	return false
}

// pushesLedger allows for the refs/ that Git adds. Task branches start with sdj/ too.
func pushesLedger(refspec string) bool {
	destination := strings.TrimPrefix(refspec[strings.LastIndexByte(refspec, ':')+1:], "+")
	return isLedgerRef(destination) || isLedgerRef("refs/"+destination) && path.Base(destination) == "ledger"
}

func fetchesIntoLedger(refspec string) bool {
	_, destination, _ := strings.Cut(refspec, ":")
	return isLedgerRef(destination)
}

func updatesLedger(command string) bool {
	words := strings.Fields(command)
	return len(words) > 1 && words[0] != "verify" && isLedgerRef(words[1])
}
