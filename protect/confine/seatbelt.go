package confine

import "fmt"

const seatbeltBase = `(version 1)
(allow default)
(deny file-write*)
(allow file-write* (literal "/dev/null" "/dev/zero" "/dev/tty" "/dev/ptmx" "/dev/dtracehelper") (subpath "/dev/fd") (regex #"^/dev/ttys[0-9]+$"))
`

// seatbeltArgs are the options of macOS's sandbox-exec. Paths go in as
// parameters, so none can add a rule. Of two rules that match, the later wins.
func (s *Sandbox) seatbeltArgs() (args []string) {
	profile := seatbeltBase
	add := func(rule string, paths []string) {
		for _, path := range paths {
			name := fmt.Sprint("P", len(args)/2)
			args = append(args, "-D", name+"="+path)
			profile += fmt.Sprintf(rule+"\n", fmt.Sprintf("(subpath (param %q))", name))
		}
	}
	add("(allow file-write* %s)", s.Writable)
	add("(allow file-write-create file-write-unlink file-write-times (require-all %s (vnode-type DIRECTORY)))", s.Locks)
	add("(allow file-write-create %s)", s.Stores)
	add("(deny file-write* %s)", s.Except)
	return append(args, "-p", profile)
}
