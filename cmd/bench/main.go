// Bench times whole git sdj processes against a bare start, the cost of an
// empty Go program run as a git subcommand. docs/performance.md has the method.
package main

import (
	"errors"
	"flag"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
)

type options struct {
	binary, peerDir     string
	tasks, events, runs int
	files, batch        int
	seed                uint64
}

func (o options) slowRuns() int { return max(1, o.runs/6) }

func main() {
	var opts options
	flag.StringVar(&opts.binary, "binary", "bin/git-sdj", "the program to measure")
	flag.StringVar(&opts.peerDir, "peers", "bin/peers", "where `make bench-peers` has installed the peers")
	flag.IntVar(&opts.tasks, "tasks", 10_000, "tasks in the ledger")
	flag.IntVar(&opts.events, "events", 50_000, "events in the ledger")
	flag.IntVar(&opts.runs, "runs", 31, "timed runs of each row; slow rows take a sixth")
	flag.IntVar(&opts.files, "files", 50_000, "files in the repository of run-large")
	flag.IntVar(&opts.batch, "batch", 40, "tasks in one timed run of run, run-history and run-large")
	flag.Uint64Var(&opts.seed, "seed", 1, "seed of the inputs")
	names := flag.String("rows", "", "comma-separated rows to run, of "+strings.Join(rowNames(), ","))
	fill := flag.Bool("fill", false, "only append the events to the ledger of the current repository")
	flag.Parse()

	var err error
	if *fill {
		err = fillLedger(opts)
	} else {
		err = bench(opts, *names)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func bench(opts options, names string) error {
	if min(opts.tasks, opts.runs, opts.batch) < 1 {
		return errors.New("-tasks, -runs and -batch must be at least 1")
	}
	selected, err := selectRows(names)
	if err != nil {
		return err
	}
	dir, err := os.MkdirTemp("", "sdj-bench-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(dir)
	lab, err := newLab(dir, opts)
	if err != nil {
		return err
	}
	fmt.Printf("%d tasks, %d events, seed %d, %s/%s, %d cores\n\n", opts.tasks, opts.events, opts.seed, runtime.GOOS, runtime.GOARCH, runtime.NumCPU())
	printHeader()
	for _, r := range selected {
		if err := lab.report(r); err != nil {
			return fmt.Errorf("%s: %w", r.name, err)
		}
	}
	return nil
}

func (l *lab) report(r row) error {
	if r.report != nil {
		return r.report(l, r.name)
	}
	measured, err := l.measure(r)
	if err == nil {
		printRow(r, measured)
	}
	return err
}

func rowNames() []string {
	var names []string
	for _, r := range rows() {
		names = append(names, r.name)
	}
	return names
}

func selectRows(names string) ([]row, error) {
	if names == "" {
		return rows(), nil
	}
	var selected []row
	for name := range strings.SplitSeq(names, ",") {
		i := slices.Index(rowNames(), name)
		if i < 0 {
			return nil, fmt.Errorf("no row %q; choose from %s", name, strings.Join(rowNames(), ", "))
		}
		selected = append(selected, rows()[i])
	}
	return selected, nil
}
