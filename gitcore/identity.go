package gitcore

import (
	"fmt"
	"strings"
	"time"
)

// Identity is a name and address as Git puts them in a commit.
type Identity struct{ Name, Email string }

// Identity returns the person that Git is configured for.
func (r *Repo) Identity() (Identity, error) { return r.author() }

// Committer returns who Git would record as the committer.
func (r *Repo) Committer() (Identity, error) { return r.committer() }

func (r *Repo) identity(variable string) (Identity, error) {
	line, err := r.asUser("var", variable).line()
	if stderrHas(err, "identity unknown", "empty ident") {
		return Identity{}, Invalid("Git has no identity to record; set one with " +
			"`git config user.name \"Your Name\"` and `git config user.email you@example.com`")
	}
	name, rest, _ := strings.Cut(line, " <")
	email, _, _ := strings.Cut(rest, ">")
	return Identity{Name: name, Email: email}, err
}

func (i Identity) at(when time.Time) string {
	return fmt.Sprintf("%s <%s> %d %s", i.Name, i.Email, when.Unix(), when.Format("-0700"))
}
