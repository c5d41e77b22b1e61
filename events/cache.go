package events

import (
	"os"

	"sdj/gitcore"
)

// When the tail outgrows either bound, the snapshot is written anew.
const (
	maxTailFiles = 64
	maxTailBytes = 256 << 10
)

// cache keeps the fold between commands, in two files: a snapshot of the table
// at some tip, and a small tail with the ledger's files since then. A write
// normally replaces only the tail, so its cost does not grow with the ledger.
// Nothing here can fail: a file that is unreadable, damaged or from another
// snapshot is ignored, and the ledger is read instead.
type cache struct {
	path     string
	readOnly bool

	base gitcore.OID // the snapshot's tip; empty if there is no snapshot to build on
	tail files
}

func (c *cache) snapshotPath() string { return c.path + ".snapshot" }
func (c *cache) tailPath() string     { return c.path + ".tail" }

// load returns the cached table and the tip that it stands for.
func (c *cache) load() (table, gitcore.OID) {
	c.base, c.tail = "", files{}
	// The tail comes first: if the snapshot is replaced meanwhile, that one is current by itself.
	tailBase, tailTip, tail := readTail(c.tailPath())
	t, base, ok := readSnapshot(c.snapshotPath())
	if !ok {
		return table{}, ""
	}
	if tailBase != base {
		c.base = base
		return t, base
	}
	if len(t.fold(tail)) > 0 {
		return table{}, ""
	}
	c.base, c.tail = base, tail
	return t, tailTip
}

// forget drops the cache, so that the next advance writes a snapshot.
func (c *cache) forget() {
	c.base, c.tail = "", files{}
	if !c.readOnly {
		_ = os.Remove(c.snapshotPath())
		_ = os.Remove(c.tailPath())
	}
}

// advance records that t, now at tip, has taken in the given files. It reports
// whether that filled the tail, which is a fair moment for other upkeep.
func (c *cache) advance(t *table, tip gitcore.OID, added files) (full bool) {
	if c.readOnly || tip == "" {
		return false
	}
	full = len(c.tail)+len(added) > maxTailFiles || c.extendTail(added) > maxTailBytes
	if !full && c.base != "" && snapshotTip(c.snapshotPath()) == c.base {
		_ = writeTail(c.tailPath(), c.base, tip, c.tail)
		return false
	}
	t.compact()
	c.base, c.tail = tip, files{}
	_ = writeSnapshot(c.snapshotPath(), t, tip)
	return full
}

func (c *cache) extendTail(added files) (size int) {
	for file, content := range added {
		if kind := locate(file).kind; kind == planFile || kind == resultFile {
			content = []byte("{}") // the fold only counts these
		}
		c.tail[file] = content
	}
	for _, content := range c.tail {
		size += len(content)
	}
	return size
}
