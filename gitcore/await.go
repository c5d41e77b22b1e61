package gitcore

// AwaitRef returns once no update of a ref is under way. A git process
// outlives a runner that is killed, and may yet finish a landing.
func (r *Repo) AwaitRef(name string) error {
	tip, err := r.Resolve(name)
	if err != nil || tip == "" {
		return err
	}
	err = r.git("update-ref", "--no-deref", "--stdin").input([]byte("verify " + name + " " + string(tip) + "\n")).run()
	if IsLocked(err) {
		return err
	}
	return nil // any other failure means that it has moved
}
