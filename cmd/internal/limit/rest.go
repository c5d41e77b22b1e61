// Package limit remembers which providers are limited, and works out when to try them again.
package limit

import (
	"encoding/json"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/google/renameio/v2"

	"sdj/cmd/internal/agent"
	"sdj/cmd/internal/config"
	"sdj/gitcore"
)

// Rest is what is known about a provider's last limit (RET-002).
type Rest struct {
	Class  config.LimitClass `json:"class"`
	Signal string            `json:"signal"`
	Since  time.Time         `json:"since"`
	// Until is zero if only a human can say when to try again.
	Until     time.Time `json:"until,omitzero"`
	Announced time.Time `json:"announced,omitzero"` // the reset time that the provider last gave
	Strikes   int       `json:"strikes"`            // limits in a row, without a good run between
	Run       string    `json:"run"`
}

// Rests keeps one file for each limited provider, so that every runner on this
// machine, and the next one too, leaves it alone. They are not on the ledger:
// another machine may use another account.
type Rests struct {
	mu   sync.Mutex
	repo *gitcore.Repo
	run  string
}

// NewRests is the view of one run.
func NewRests(repo *gitcore.Repo, run string) *Rests { return &Rests{repo: repo, run: run} }

// Account is what a limit applies to. Each custom member is a program of its own.
func Account(m config.Member) string {
	if m.Provider == config.CustomProvider {
		return "member " + m.Nickname
	}
	return m.Provider
}

func (r *Rests) path(m config.Member) string {
	return r.repo.StateDir("limits", url.PathEscape(Account(m)))
}

func (r *Rests) last(m config.Member) (last Rest) {
	if data, err := os.ReadFile(r.path(m)); err == nil {
		_ = json.Unmarshal(data, &last) // a damaged file is no limit
	}
	return last
}

// Current returns the rest that keeps a member from starting now, if any. One
// without an end holds for this run only: starting another is a human's call.
func (r *Rests) Current(m config.Member) (Rest, bool) {
	last := r.last(m)
	if last.Until.IsZero() {
		return last, last.Run == r.run
	}
	return last, Now().Before(last.Until)
}

// Save replaces what is known of a member's provider.
func (r *Rests) Save(m config.Member, next Rest) error {
	next.Run = r.run
	data, err := json.Marshal(next)
	if err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(r.path(m)), 0o777); err != nil {
		return err
	}
	return renameio.WriteFile(r.path(m), data, 0o666)
}

// Note starts a rest for a limit, and reports whether one held already.
func (r *Rests) Note(m config.Member, met agent.Limit, began time.Time, policy config.LimitPolicy) (next Rest, known bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	last, known := r.Current(m)
	next = strike(last, met, began, Now())
	next.Until = restTime(next, policy)
	return next, known, r.Save(m, next)
}

// Clear forgets a limit that began before a run which has since gone well.
func (r *Rests) Clear(m config.Member, began time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := r.last(m); last.Class != "" && !last.Since.After(began) {
		_ = os.Remove(r.path(m))
	}
}

// Describe says for how long a member rests.
func Describe(m config.Member, r Rest) string {
	switch {
	case r.Class == config.LimitAuth:
		return Account(m) + " is not logged in, so it gets no more tasks in this run; log in, then `git sdj resume` the blocked task and run again"
	case r.Until.IsZero():
		return fmt.Sprintf("%s is limited (%s) with no known end, so it gets no more tasks in this run", Account(m), r.Class)
	}
	return fmt.Sprintf("%s is limited (%s), and rests until %s", Account(m), r.Class, r.Until.Local().Format("Mon 15:04:05"))
}
