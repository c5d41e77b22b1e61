package events

import (
	"errors"
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"sdj/gitcore"
	"sdj/testrepo"
)

type clone struct {
	*Ledger
	remote gitcore.Remote
}

// team is a bare server and repositories that have it as their origin.
func team(t *testing.T, size int) (server string, repos []*gitcore.Repo) {
	server = t.TempDir() + "/server.git"
	for i := range size {
		r := testrepo.New(t)
		if i == 0 {
			r.Git("init", "-q", "--bare", server)
		}
		r.Git("remote", "add", "origin", server)
		repos = append(repos, r.Open())
	}
	return server, repos
}

func clonesOf(t fataler, repos []*gitcore.Repo, project string) (clones []clone) {
	for _, repo := range repos {
		remote, err := repo.Remote("origin")
		must(t, err)
		clones = append(clones, clone{open(t, repo, project, Options{}), remote})
	}
	return clones
}

func (c clone) history(t fataler) (entries []Entry, all []Event) {
	must(t, c.View(func(s *State) (err error) {
		entries = s.Entries()
		all, err = s.EventsAfter(0)
		return err
	}))
	return entries, all
}

func randomChange(t *rapid.T, tx *Tx) (eventID string, err error) {
	ids := rapid.SampledFrom([]string{"a", "b", "c"})
	id := ids.Draw(t, "id")
	definition := task(id, rapid.SliceOfN(ids, 0, 1).Draw(t, "needs")...)
	definition.Priority = rapid.IntRange(1, 2).Draw(t, "priority")
	if _, exists := tx.find(id); !exists {
		_, err = tx.Add(task(id))
		if err == nil && definition.Priority == 1 {
			_, err = tx.Edit(definition)
		}
		return "", err
	}
	kind := rapid.SampledFrom([]Type{"edit", "edit", "result", EventClaim, EventClaim, EventComplete, EventRelease, EventReopen, EventEstimate}).Draw(t, "kind")
	switch kind {
	case "edit":
		_, err = tx.Edit(definition)
		return "", err
	case "result":
		plan, _ := tx.AttachPlan(id, "plan")
		_, _ = tx.AttachResult(Result{Task: id, Plan: plan})
		kind = EventNote
	}
	e, err := tx.Append(Event{Type: kind, Task: id, Msg: "why", Estimate: 2 * DefaultEstimate})
	return e.ID, err
}

// STA-001: whatever clones do apart, they end with one sound ledger that holds each event once.
func TestClonesConverge(t *testing.T) {
	_, repos := team(t, 3)
	round := 0
	check(t, 8, func(rt *rapid.T) {
		round++
		clones := clonesOf(rt, repos, fmt.Sprint("p", round))
		exchange := func(c clone) {
			_, err := c.Sync(t.Context(), c.remote)
			must(rt, err)
		}
		var written []string
		for range 30 {
			c := clones[rapid.IntRange(0, 2).Draw(rt, "clone")]
			var id string
			if rapid.IntRange(0, 7).Draw(rt, "sync") == 7 {
				exchange(c)
			} else if c.Update("sam", func(tx *Tx) (err error) { id, err = randomChange(rt, tx); return err }) == nil && id != "" {
				written = append(written, id)
			}
		}
		for _, c := range append(clones, clones[:2]...) {
			exchange(c)
		}
		entries, all := clones[0].history(rt)
		times := map[string]int{}
		for _, e := range all {
			times[e.ID]++
		}
		for _, id := range written {
			equal(rt, times[id], 1)
		}
		for _, c := range clones {
			got, _ := c.history(rt)
			equal(rt, got, entries)
			report, err := c.Check()
			must(rt, err)
			equal(rt, report.Problems, []Problem{})
			got, _ = c.history(rt)
			equal(rt, got, entries)
		}
		must(rt, clones[0].View(func(s *State) error {
			results, err := s.AllResults()
			for id, list := range results {
				for _, r := range list {
					_, planErr := s.read([]string{r.Plan})
					must(rt, planErr)
					equal(rt, strings.HasPrefix(r.Plan, planDir(id)+"/"), true)
				}
			}
			return err
		}))
	})
}

// STA-001: of followers that race for the same tasks, one gets each.
func TestFollowersClaimEachTaskOnce(t *testing.T) {
	_, repos := team(t, 3)
	clones := clonesOf(t, repos, "default")
	const tasks = 9
	for i := range tasks {
		add(t, clones[0].Ledger, task(fmt.Sprint("t", i)))
	}
	for _, c := range clones {
		c.Follow(Authority{Remote: c.remote})
		must(t, c.Pull())
	}
	var wg sync.WaitGroup
	failures := make([]error, len(clones))
	for i, c := range clones {
		wg.Go(func() {
			for range tasks / len(clones) {
				failures[i] = errors.Join(failures[i], c.Update("bot", func(tx *Tx) error {
					_, err := tx.Append(Event{Type: EventClaim, Task: tx.Ready(1)[0].ID})
					return err
				}))
			}
		})
	}
	wg.Wait()
	must(t, errors.Join(append(failures, clones[0].Pull())...))
	entries, all := clones[0].history(t)
	equal(t, len(all), tasks)
	for _, entry := range entries {
		equal(t, entry.State, Doing)
	}
}

func TestFollowerMeetsABadServer(t *testing.T) {
	server, repos := team(t, 1)
	c := clonesOf(t, repos, "default")[0]
	add(t, c.Ledger, task("a"))
	hook := func(name, script string) {
		must(t, os.MkdirAll(server+"/hooks", 0o755))
		must(t, os.WriteFile(server+"/hooks/"+name, []byte("#!/bin/sh\n"+script+"\n"), 0o755)) //nolint:gosec // a hook
	}
	waits, calls := 0, 0
	c.Follow(Authority{Remote: c.remote, Offline: func(error) error {
		waits++
		record(t, open(t, repos[0], "default", Options{}), EventNote, "a", "no lock is held")
		c.history(t)
		return nil
	}})
	note := func(tx *Tx) error {
		calls++
		_, err := tx.Append(Event{Type: EventNote, Task: "a", Msg: "once"})
		return err
	}

	// The server takes the push, and dies before it answers.
	hook("reference-transaction", `[ "$1" != committed ] || { rm "$0"; kill -9 $PPID; }`)
	must(t, c.Update("bot", note))
	_, all := c.history(t)
	equal(t, []int{waits, calls, len(all)}, []int{1, 1, 2})

	// A rule of the server's is final, and neither ref moves.
	hook("update", `[ "$1" != refs/heads/guarded ]`)
	head, err := repos[0].Resolve("HEAD")
	must(t, err)
	err = c.Update("bot", func(tx *Tx) error {
		tx.Push(gitcore.Ref{Name: "refs/heads/guarded", ID: head})
		return note(tx)
	})
	_, rejected := errors.AsType[*gitcore.RejectedError](err)
	equal(t, rejected, true)
	must(t, c.Pull())
	_, all = c.history(t)
	equal(t, []int{calls, len(all)}, []int{2, 2})
}
