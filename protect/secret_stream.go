package protect

import "bytes"

// Finder is Find for content that is written to it in pieces.
type Finder struct {
	masker *Masker
	window []byte
	lines  int // before the window
	found  *Secret
}

// Finder returns one that has seen nothing.
func (m *Masker) Finder() *Finder { return &Finder{masker: m} }

func (f *Finder) Write(p []byte) (int, error) {
	if f.found != nil {
		return len(p), nil
	}
	if f.window = append(f.window, p...); len(f.window) >= 64*maxSecret {
		f.Found()
		passed := len(f.window) - maxSecret // a secret may have begun in the rest
		f.lines += bytes.Count(f.window[:passed], []byte("\n"))
		f.window = append(f.window[:0], f.window[passed:]...)
	}
	return len(p), nil
}

// Found reports the first secret so far.
func (f *Finder) Found() (Secret, bool) {
	if f.found == nil {
		secret, some := f.masker.Find(f.window)
		if !some {
			return Secret{}, false
		}
		secret.Line += f.lines
		f.found = &secret
	}
	return *f.found, true
}
