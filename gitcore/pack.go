package gitcore

import "os"

// PackLoose gives Git the chance to pack loose objects that it gets after a
// user's commit, under the user's own gc settings. Git does any real work in
// the background, and a failure only means that objects stay loose.
func (r *Repo) PackLoose() {
	_ = r.asUser("gc", "--auto", "--quiet").config("gc.autoDetach=true", "core.hooksPath="+os.DevNull).run()
}
