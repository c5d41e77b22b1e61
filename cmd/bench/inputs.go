package main

import (
	"bufio"
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"strings"

	"sdj/events"
	"sdj/gitcore"
)

const (
	tasksFile       = "tasks.yaml"
	eventsPerCommit = 500
)

func newRandom(seed uint64) *rand.Rand { return rand.New(rand.NewPCG(seed, 0)) }

func taskID(i int) string { return fmt.Sprintf("t%06d", i) }

func sentence(random *rand.Rand, length int) string {
	vocabulary := strings.Fields("add fix move test the a cache parser endpoint schema retry index queue flag log when empty slow")
	words := make([]string, length)
	for i := range words {
		words[i] = vocabulary[random.IntN(len(vocabulary))]
	}
	return strings.Join(words, " ")
}

// writeTasks gives each task up to two needs among the 200 before it.
func writeTasks(name string, opts options) error {
	file, err := os.Create(name)
	if err != nil {
		return err
	}
	random, out := newRandom(opts.seed), bufio.NewWriter(file)
	fmt.Fprintln(out, "tasks:")
	for i := range opts.tasks {
		var needs []string
		for _, back := range random.Perm(min(i, 200))[:min(i, random.IntN(3))] {
			needs = append(needs, taskID(i-1-back))
		}
		fmt.Fprintf(out, "  - id: %s\n    title: %s\n    body: %s\n    needs: [%s]\n    priority: %d\n    estimate: %dm\n",
			taskID(i), sentence(random, 6), sentence(random, 30), strings.Join(needs, ", "), random.IntN(4), 5+random.IntN(120))
	}
	return cmp.Or(out.Flush(), file.Close())
}

// fillLedger finishes the first half of the tasks, and spends the other events on notes.
func fillLedger(opts options) error {
	repo, err := gitcore.Open(".")
	if err != nil {
		return err
	}
	defer repo.Close()
	ledger, err := events.Open(repo, "default", events.Options{})
	if err != nil {
		return err
	}
	for first := 0; first < opts.events && err == nil; first += eventsPerCommit {
		err = ledger.Update("bench", func(tx *events.Tx) error {
			for n := first; n < min(first+eventsPerCommit, opts.events); n++ {
				if _, err := tx.Append(nthEvent(opts, n)); err != nil {
					return err
				}
			}
			return nil
		})
	}
	return err
}

func nthEvent(opts options, n int) events.Event {
	random := newRandom(opts.seed<<32 + uint64(n))
	switch {
	case n >= opts.tasks:
		return events.Event{Type: events.EventNote, Task: taskID(random.IntN(opts.tasks)), Msg: sentence(random, 12)}
	case n%2 == 0:
		return events.Event{Type: events.EventClaim, Task: taskID(n / 2), Target: "main"}
	}
	return events.Event{Type: events.EventComplete, Task: taskID(n / 2)}
}
