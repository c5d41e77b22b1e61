package hooks

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"
)

const (
	sessionsDir     = ".claude/sessions/"
	heartbeatPrefix = ".heartbeat-"
	// workPrefix names a session's directory with one file for each running sub-agent, so parallel hooks need no lock.
	workPrefix = ".subagents-"
	staleAfter = 2 * time.Hour
)

// SessionState says what became of a session.
type SessionState string

// The states (HOOK-005).
const (
	Active SessionState = "active"
	Dead   SessionState = "dead"
	Stale  SessionState = "stale"
)

// Session is an agent CLI's process that has started sub-agents.
type Session struct {
	PID        int          `json:"pid"`
	State      SessionState `json:"state"`
	LastSeen   time.Time    `json:"last_seen"`
	Unfinished []string     `json:"unfinished"`
}

func (p *Project) sessionPath(prefix string, pid int) string {
	return p.path(sessionsDir + prefix + strconv.Itoa(pid))
}

func (p *Project) beat(c *call) error {
	if c.moment == otherMoment {
		return nil
	}
	if err := p.exclude("**/"+sessionsDir+heartbeatPrefix+"*", "**/"+sessionsDir+workPrefix+"*"); err != nil {
		return err
	}
	pid := sessionPID()
	if err := stamp(p.sessionPath(heartbeatPrefix, pid)); err != nil {
		return err
	}
	if err := trackWork(p.sessionPath(workPrefix, pid), c); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func trackWork(dir string, c *call) error {
	file := func(id string) string { return filepath.Join(dir, fmt.Sprintf("id-%.200s", url.PathEscape(id))) }
	work := fmt.Sprintf("%.80s: %.200s", cmp.Or(c.agentType(), "sub-agent"), first(c.input, "description", "prompt", "message").Str)
	launch := file(cmp.Or(c.id, work))
	switch agent := c.launchedAgent(); {
	case c.moment == beforeTool:
		return write(launch, work, os.O_TRUNC|syscall.O_NOFOLLOW)
	case c.moment == afterTool && c.inBackground() && agent != "":
		return os.Rename(launch, file(agent))
	case c.moment == afterTool || c.moment == afterFailedTool:
		return os.Remove(launch)
	case c.moment == subagentStop:
		return os.Remove(file(c.payload.Get("agent_id").Str))
	}
	return nil
}

// sessionPID is the agent CLI's process. Between it and the guard stand git and a short-lived shell.
func sessionPID() int {
	if pid, err := strconv.Atoi(os.Getenv("CLAUDE_PID")); err == nil && pid > 0 {
		return pid
	}
	for pid := os.Getppid(); ; {
		name, parent := processInfo(pid)
		if parent <= 1 || !slices.Contains([]string{"git", "sh", "bash", "dash", "zsh", "busybox"}, name) {
			return pid
		}
		pid = parent
	}
}

// SweepSessions reports every session, and forgets those that are dead or stale.
func (p *Project) SweepSessions() ([]Session, error) {
	entries, err := os.ReadDir(p.path(sessionsDir))
	if errors.Is(err, fs.ErrNotExist) {
		err = nil
	}
	sessions := []Session{}
	for _, entry := range entries {
		pid, _ := strconv.ParseInt(strings.TrimPrefix(entry.Name(), heartbeatPrefix), 10, 32) // the name is checked next
		if pid <= 0 || entry.Name() != fmt.Sprint(heartbeatPrefix, pid) {
			continue
		}
		s := p.session(int(pid))
		if sessions = append(sessions, s); s.State != Active {
			err = errors.Join(err, os.RemoveAll(p.sessionPath(workPrefix, s.PID)), os.RemoveAll(p.sessionPath(heartbeatPrefix, s.PID)))
		}
	}
	slices.SortFunc(sessions, func(a, b Session) int { return a.PID - b.PID })
	return sessions, err
}

func (p *Project) session(pid int) Session {
	seen, fresh := stampWithin(p.sessionPath(heartbeatPrefix, pid), staleAfter)
	s := Session{PID: pid, State: Active, LastSeen: seen.Truncate(time.Second), Unfinished: []string{}}
	if !fresh { // by now the pid may be another program's
		s.State = Stale
	} else if errors.Is(syscall.Kill(pid, 0), syscall.ESRCH) {
		s.State = Dead
	}
	dir := p.sessionPath(workPrefix, pid)
	entries, _ := os.ReadDir(dir) // there may be none
	for _, entry := range entries {
		if work, err := os.ReadFile(filepath.Join(dir, entry.Name())); err == nil {
			s.Unfinished = append(s.Unfinished, string(work))
		}
	}
	return s
}
