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
}

// A budget's zero fields set no limit.
type budget struct {
	bareStarts float64
	time       time.Duration
	megabytes  int64
}

// A call is a command line and the directory to run it in.
type call struct {
	dir     string
	args    []string
	program string // default: git
	stdin   string
	status  int // the exit status that counts as success
}

func rows() []row {
	interactive := budget{bareStarts: 8, megabytes: 64}
	guard := budget{bareStarts: 2}
	return []row{
		{"guard-allow", guard, guardCall(harmless, 0), []peer{safetyNet(harmless)}},
		{"guard-deny", guard, guardCall(dangerous, 2), []peer{safetyNet(dangerous)}},
		{"add", interactive, onLedger("add", "One more task"), nil},
		{"claim", interactive, claimNext, nil},
		{"show", interactive, showAny, nil},
		{"status", interactive, onLedger("status"), nil},
		{"ready", interactive, onLedger("ready", "--limit", "20"), nil},
		{"list", budget{bareStarts: 20}, onLedger("list", "--json"), nil},
		{"list-cold", budget{time: 1500 * time.Millisecond}, listWithoutCache, nil},
		{"import", budget{time: time.Second}, importAfresh, nil},
		// Last, since their inputs raise the floor of peak memory.
		{"guard-heredoc", budget{}, guardHeredoc(1 << 20), nil},
		{"guard-write", budget{}, guardWrite(10 << 20), nil},
		{name: fleetRow}, // compares whole runs, and prints its own lines
	}
}

func sdj(dir string, args ...string) call {
	return call{dir: dir, args: append([]string{"sdj"}, args...)}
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
