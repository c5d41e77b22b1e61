package gitcore

// WarmReads starts the process that serves objects without waiting for it, so
// that its start-up overlaps the caller's own work. A failure shows on first use.
func (r *Repo) WarmReads() { r.reader.warm() }

// WarmWrites is WarmReads for all that a commit and a ref update need.
func (r *Repo) WarmWrites() {
	go r.author() //nolint:errcheck // the answer is kept for Identity
	r.reader.warm()
	r.updater.warm()
}

// warm takes the lock at once, so that a later close finds the process.
func (p *coprocess) warm() {
	if !p.mu.TryLock() {
		return
	}
	go func() {
		defer p.mu.Unlock()
		_ = p.start()
	}()
}
