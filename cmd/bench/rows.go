package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"time"

	"sdj/events"
)

// A row is one line of the report.
type row struct {
	name   string
	budget budget
	// prepare is not timed. It returns the call that is.
	prepare func(l *lab) (call, error)
	peers   []peer
	// smallWrite holds the row to a tighter limit on the larger ledger.
	smallWrite bool
	// report replaces all of the above in a row that is not one command against a bare start.
	report func(l *lab, name string) error
}

func rows() []row {
	guard := budget{bareStarts: 2}
	all := []row{
		{name: "guard-allow", budget: guard, prepare: guardCall(harmless, 0), peers: []peer{safetyNet(harmless)}},
		{name: "guard-deny", budget: guard, prepare: guardCall(dangerous, 2), peers: []peer{safetyNet(dangerous)}},
	}
	all = append(all, ledgerRows()...)
	for _, r := range ledgerRows() {
		all = append(all, scaled(r))
	}
	return append(all, []row{
		{name: "size", report: reportSize},
		{name: "size-grown", report: reportSizeGrown},
		{name: "run", report: reportRun},
		{name: "run-history", report: reportRunHistory},
		{name: "run-large", report: reportRunLarge},
		{name: "run-wide", report: reportRunWide},
		{name: "run-wait", report: reportWait},
		{name: "fleet", report: reportFleet},
		// Last, since their inputs raise the floor of peak memory.
		{name: "guard-heredoc", prepare: guardHeredoc(1 << 20)},
		{name: "guard-write", prepare: guardWrite(10 << 20)},
	}...)
}

func ledgerRows() []row {
	interactive := budget{bareStarts: 8, megabytes: 64}
	return []row{
		{name: "add", budget: interactive, smallWrite: true, prepare: onLedger("add", "One more task"), peers: backlog("task", "create", "One more task")},
		{name: "claim", budget: interactive, smallWrite: true, prepare: claimNext, peers: backlog("task", "edit", "1", "--status", "In Progress")},
		{name: "show", budget: interactive, prepare: showAny, peers: backlog("task", "view", "1", "--plain")},
		{name: "status", budget: interactive, prepare: onLedger("status")},
		{name: "ready", budget: interactive, prepare: onLedger("ready", "--limit", "20"), peers: backlog("task", "list", "--status", "To Do", "--limit", "20", "--plain")},
		{name: "list", budget: budget{bareStarts: 20}, prepare: onLedger("list", "--json"), peers: backlog("task", "list", "--json")},
		{name: "list-cold", budget: budget{time: 1500 * time.Millisecond}, prepare: listWithoutCache},
		{name: "import", budget: budget{time: time.Second}, prepare: importAfresh},
	}
}

func onLedger(args ...string) func(*lab) (call, error) {
	return func(l *lab) (call, error) {
		dir, err := l.ledger()
		return sdj(dir, args...), err
	}
}

func showAny(l *lab) (call, error) {
	return onLedger("show", taskID(l.random.IntN(l.tasks)))(l)
}

func claimNext(l *lab) (call, error) {
	query, err := onLedger("ready", "--json", "--limit", "1")(l)
	if err != nil {
		return call{}, err
	}
	out, err := l.output(query)
	if err != nil {
		return call{}, err
	}
	var ready []events.Entry
	if err := json.Unmarshal(out, &ready); err != nil {
		return call{}, err
	}
	if len(ready) == 0 {
		return call{}, errors.New("no ready task is left; raise -tasks or lower -runs")
	}
	return sdj(query.dir, "claim", ready[0].ID), nil
}

func listWithoutCache(l *lab) (call, error) {
	list, err := onLedger("list", "--json")(l)
	if err != nil {
		return call{}, err
	}
	return list, os.RemoveAll(filepath.Join(list.dir, ".git", "sdj", "cache"))
}

func importAfresh(l *lab) (call, error) {
	dir, err := l.newRepo()
	return sdj(dir, "import", l.path(tasksFile)), err
}
