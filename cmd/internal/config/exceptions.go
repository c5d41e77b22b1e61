package config

import (
	"strings"
	"time"

	"sdj/cmd/internal/textfile"
)

// Exception lifts a rule for one member until a date (SEC-001).
type Exception struct {
	At         textfile.Pos
	Rule       string `key:"rule"`
	Member     string `key:"member"`
	ApprovedBy string `key:"approved_by"`
	Expires    Date   `key:"expires"`
	Reason     string `key:"reason"`
	Ref        string `key:"ref"`
	Until      string `key:"until"`
}

// Exception returns the unexpired exception from rule for a member, or nil.
func (d *Defaults) Exception(rule, nickname string, now time.Time) *Exception {
	for _, e := range d.Exceptions {
		if strings.EqualFold(e.Rule, rule) && SameName(e.Member, nickname) && now.Before(e.Expires.AddDate(0, 0, 1)) {
			return &e
		}
	}
	return nil
}

func (e *Exception) check(members Members) error {
	if e.Rule == "" || e.Member == "" || e.ApprovedBy == "" || e.Expires.IsZero() || e.Reason == "" {
		return e.At.Errorf("SEC-001: an exception needs all of rule, member, approved_by, expires and reason; add what is missing")
	}
	if approver, found := members.Find(e.ApprovedBy); found && approver.Type == Agent {
		return e.At.Errorf("SEC-001: %s is an agent and cannot approve an exception; name a person in approved_by", approver.Nickname)
	}
	return nil
}
