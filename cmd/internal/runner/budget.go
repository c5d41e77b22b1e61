package runner

import (
	"context"
	"strings"
	"sync"
	"time"

	"sdj/cmd/internal/agent"
	"sdj/cmd/internal/config"
	"sdj/cmd/internal/limit"
	"sdj/events"
)

// leastUSD is the smallest remainder that is worth starting an agent for.
const leastUSD = 0.0001

// budget counts what a run spends, and holds it to --max-cost. Agents that run
// at once are each promised a share of what is left, so that together they
// cannot pass the cap.
type budget struct {
	mu       sync.Mutex
	capUSD   float64 // 0: none
	bill     events.Bill
	promised float64
	holders  int
}

func (b *budget) exhausted() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.capUSD > 0 && b.capUSD-b.bill.Total.KnownUSD() < leastUSD
}

// promise sets a share aside. It reports false while all that is left is promised to others.
func (b *budget) promise(jobs int) (share float64, ok bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	free := b.capUSD - b.bill.Total.KnownUSD() - b.promised
	if free < leastUSD {
		return 0, false
	}
	share = max(free/float64(max(jobs-b.holders, 1)), leastUSD)
	b.promised, b.holders = b.promised+share, b.holders+1
	return share, true
}

// settle replaces a share with what the run really cost.
func (b *budget) settle(share float64, result events.Result) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.bill.Add(result)
	if share > 0 {
		b.promised, b.holders = b.promised-share, b.holders-1
	}
}

func (r *Runner) overBudget() *setback {
	return stop(events.BlockBudget, "the run has reached its --max-cost of $%g", r.budget.capUSD)
}

// awaitShare returns what a member may spend, or 0 if nothing holds it to an amount.
func (j *job) awaitShare(ctx context.Context, member config.Member) (float64, error) {
	for !j.budget.exhausted() {
		if j.budget.capUSD == 0 || !agent.ReportsCost(member.Provider) {
			return 0, nil
		}
		j.mu.Lock()
		jobs := len(j.jobs)
		j.mu.Unlock()
		if share, ok := j.budget.promise(jobs); ok {
			return share, nil
		}
		if err := j.pause(ctx, limit.Now().Add(100*time.Millisecond)); err != nil {
			return 0, err
		}
	}
	return 0, j.overBudget()
}

// noticeUncounted says up front which members --max-cost cannot hold.
func (r *Runner) noticeUncounted() {
	var names []string
	for _, m := range r.Config.Members {
		if m.Type == config.Agent && !m.Disabled && !agent.ReportsCost(m.Provider) {
			names = append(names, m.Nickname)
		}
	}
	if r.budget.capUSD > 0 && len(names) > 0 {
		r.notice("--max-cost cannot count %s: the cost of their runs is unknown", strings.Join(names, ", "))
	}
}
