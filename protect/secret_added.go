package protect

import "bytes"

// FindAdded returns the first secret on a line of after that none of before has.
func (m *Masker) FindAdded(after []byte, before ...[]byte) (Secret, bool) {
	if _, some := m.Find(after); !some {
		return Secret{}, false
	}
	old := map[string]bool{}
	for line := range bytes.Lines(bytes.Join(before, []byte("\n"))) {
		old[string(bytes.TrimSpace(line))] = true
	}
	var added []byte
	for line := range bytes.Lines(after) {
		if old[string(bytes.TrimSpace(line))] && !m.isBareArmour(line) {
			line = []byte("\n") // so that line numbers hold
		}
		added = append(added, line...)
	}
	return m.Find(added)
}

// isBareArmour reports whether a line only opens or closes a key, and so stays the same when the key is replaced.
func (m *Masker) isBareArmour(line []byte) bool {
	if !bytes.Contains(line, []byte(keyBegin)) && !bytes.Contains(line, []byte(keyEnd)) {
		return false
	}
	_, secret := m.Find(line)
	return !secret
}
