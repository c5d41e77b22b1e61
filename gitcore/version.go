package gitcore

import "strings"

// Version is the installed Git's own account of its version, such as "2.39.5 (Apple Git-154)".
func (r *Repo) Version() (string, error) {
	line, err := r.asUser("version").line()
	return strings.TrimPrefix(line, "git version "), err
}
