package runner

import (
	"encoding/json"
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

// rest is what is known about a provider's last limit (RET-002).
type rest struct {
	Class  config.LimitClass `json:"class"`
	Signal string            `json:"signal"`
	Since  time.Time         `json:"since"`
	// Until is zero if only a human can say when to try again.
	Until     time.Time `json:"until,omitzero"`
	Announced time.Time `json:"announced,omitzero"` // the reset time that the provider last gave
	Strikes   int       `json:"strikes"`            // limits in a row, without a good run between
	Run       string    `json:"run"`
}

// rests keeps one file for each limited provider, so that every runner on this
// machine, and the next one too, leaves it alone. They are not on the ledger:
// another machine may use another account.
type rests struct {
	mu   sync.Mutex
	repo *gitcore.Repo
	run  string
}

// account is what a limit applies to. Each custom member is a program of its own.
func account(m config.Member) string {
	if m.Provider == config.CustomProvider {
		return "member " + m.Nickname
	}
	return m.Provider
}

func (r *rests) path(m config.Member) string {
	return r.repo.StateDir("limits", url.PathEscape(account(m)))
}

func (r *rests) last(m config.Member) (last rest) {
	if data, err := os.ReadFile(r.path(m)); err == nil {
		_ = json.Unmarshal(data, &last) // a damaged file is no limit
	}
	return last
}

// current returns the rest that keeps a member from starting now, if any. One
// without an end holds for this run only: starting another is a human's call.
func (r *rests) current(m config.Member) (rest, bool) {
	last := r.last(m)
	if last.Until.IsZero() {
		return last, last.Run == r.run
	}
	return last, Now().Before(last.Until)
}

func (r *rests) save(m config.Member, next rest) error {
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

// note starts a rest for a limit, and reports whether one held already.
func (r *rests) note(m config.Member, limit agent.Limit, began time.Time, policy config.LimitPolicy) (next rest, known bool, err error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	last, known := r.current(m)
	next = strike(last, limit, began, Now())
	next.Until = restTime(next, policy)
	return next, known, r.save(m, next)
}

// clear forgets a limit that began before a run which has since gone well.
func (r *rests) clear(m config.Member, began time.Time) {
	r.mu.Lock()
	defer r.mu.Unlock()
	if last := r.last(m); last.Class != "" && !last.Since.After(began) {
		_ = os.Remove(r.path(m))
	}
}
