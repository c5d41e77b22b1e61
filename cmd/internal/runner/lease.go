package runner

import (
	"context"
	"fmt"
	"path"
	"strconv"
	"strings"
	"time"

	"sdj/gitcore"
)

// lease tells other workers that this clone's claims are alive. It is a ref on
// the remote whose name holds its expiry, so renewing it is a push that creates
// one ref and deletes another: no force, no object, nothing on the ledger.
//
// A lease only decides when a task may be taken over. That two workers never
// both land it rests on the ledger's push alone.
type lease struct {
	*Runner
	held string // our ref on the remote

	// By the holder of a foreign claim: how many looks in a row found no live lease.
	misses map[holder]int
	dead   []gitcore.Ref // long expired, and anybody's to delete
}

func newLease(r *Runner) *lease { return &lease{Runner: r, misses: map[holder]int{}} }

func (l *lease) remotePrefix() string { return "refs/sdj/" + l.project + "/leases/" }

func (l *lease) localPrefix() string {
	return "refs/sdj/" + l.project + "/seen-leases/" + l.remote.Name + "/"
}

func (l *lease) refspec() string { return "+" + l.remotePrefix() + "*:" + l.localPrefix() + "*" }

func (l *lease) renew(ctx context.Context) error {
	tip, err := l.worktrees.Target(l.followed).Tip()
	if err != nil {
		return err
	}
	next := fmt.Sprintf("%s%s-%d", l.remotePrefix(), holder(l.id).clone(), time.Now().Add(l.Config.Lease.Duration).UnixMilli())
	refs := []gitcore.Ref{{Name: next, ID: tip.ID}}
	if l.held != "" {
		refs = append(refs, gitcore.Ref{Name: l.held})
	}
	if err := l.remote.Push(ctx, refs...); err != nil {
		return err
	}
	l.held = next
	return nil
}

// hold takes the lease and keeps renewing it. The returned function gives it up.
func (l *lease) hold() (release func(), err error) {
	if err := l.online(l.renew); err != nil {
		return nil, fmt.Errorf("take a lease: %w", err)
	}
	ctx, cancel := context.WithCancel(context.Background())
	over := make(chan struct{})
	go func() {
		defer close(over)
		for pause := l.Config.Lease.Duration / 3; ; {
			select {
			case <-ctx.Done():
				return
			case <-time.After(pause):
			}
			limited, stop := context.WithTimeout(ctx, l.Config.Lease.Duration)
			if pause = l.Config.Lease.Duration / 3; l.renew(limited) != nil {
				pause /= 4
			}
			stop()
		}
	}()
	return func() {
		cancel()
		<-over
		limited, stop := context.WithTimeout(context.Background(), 10*time.Second)
		defer stop()
		_ = l.remote.Push(limited, append(l.dead, gitcore.Ref{Name: l.held})...) // else it expires
	}, nil
}

// expired reports whether a foreign claim may be taken over. It takes two
// looks, since one can fall between the halves of a renewal.
func (l *lease) expired(h holder) bool {
	misses := l.misses[h]
	l.misses[h] = misses
	return misses >= 2
}

// survey looks at the leases as last fetched.
func (l *lease) survey() error {
	// After an outage everybody's lease has run out; give them time to renew.
	if _, sinceFailure := l.link.since(); len(l.misses) == 0 || sinceFailure < l.Config.Lease.Duration/2 {
		return nil
	}
	refs, err := l.Repo.Refs(l.localPrefix())
	if err != nil {
		return err
	}
	alive := map[string]bool{}
	l.dead = nil
	for _, ref := range refs {
		clone, stamp, _ := strings.Cut(path.Base(ref.Name), "-")
		millis, _ := strconv.ParseInt(stamp, 10, 64)
		if left := time.Until(time.UnixMilli(millis)); left > 0 {
			alive[clone] = true
		} else if left < -time.Hour {
			l.dead = append(l.dead, gitcore.Ref{Name: l.remotePrefix() + path.Base(ref.Name)})
		}
	}
	for h := range l.misses {
		if l.misses[h]++; alive[h.clone()] {
			l.misses[h] = 0
		}
	}
	return nil
}
