package events

import (
	"bytes"
	"encoding/binary"
	"hash/crc32"
	"io"
	"os"
	"path/filepath"
	"unsafe"

	"sdj/gitcore"
)

// cacheVersion changes whenever the layout of the files or the meaning of the
// fold does. It is stored in native byte order, like everything else here, so
// a machine of the other order ignores the file.
const cacheVersion = 0x73646a01

// A cache file is a header and then its sections, each a slice as it lies in memory.
type cacheHeader struct {
	checksum    uint32 // of all that follows it
	version     uint32
	base, tip   [64]byte
	lastOrdinal int64
	lengths     [5]uint64 // of the sections, in bytes
}

func raw[T any](items []T) []byte {
	var item T
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(items))), len(items)*int(unsafe.Sizeof(item)))
}

func (h *cacheHeader) raw() []byte { return raw(unsafe.Slice(h, 1)) }

func (h *cacheHeader) sum(sections [][]byte) uint32 {
	sum := crc32.ChecksumIEEE(h.raw()[unsafe.Sizeof(h.checksum):])
	for _, section := range sections {
		sum = crc32.Update(sum, crc32.IEEETable, section)
	}
	return sum
}

func packOID(id gitcore.OID) (packed [64]byte) {
	copy(packed[:], id)
	return packed
}

func unpackOID(packed [64]byte) gitcore.OID { return gitcore.OID(bytes.TrimRight(packed[:], "\x00")) }

// writeCacheFile replaces a file in one step. It does not sync: the checksum
// catches what a power cut leaves.
func writeCacheFile(path string, h cacheHeader, sections ...[]byte) error {
	h.version = cacheVersion
	for i, section := range sections {
		h.lengths[i] = uint64(len(section))
	}
	h.checksum = h.sum(sections)
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	file, err := os.OpenFile(path+"."+newID(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o666)
	if err != nil {
		return err
	}
	defer file.Close()
	for _, section := range append([][]byte{h.raw()}, sections...) {
		if err == nil {
			_, err = file.Write(section)
		}
	}
	if err == nil {
		err = os.Rename(file.Name(), path)
	}
	if err != nil {
		_ = os.Remove(file.Name())
	}
	return err
}

// readCacheFile reads each section into the memory that allocate gives for it.
func readCacheFile(path string, allocate func(lengths [5]uint64) [][]byte) (h cacheHeader, ok bool) {
	file, err := os.Open(path)
	if err != nil {
		return h, false
	}
	defer file.Close()
	info, err := file.Stat()
	if _, readErr := io.ReadFull(file, h.raw()); err != nil || readErr != nil || h.version != cacheVersion {
		return h, false
	}
	for _, length := range h.lengths {
		if length > uint64(info.Size()) {
			return h, false
		}
	}
	if allocate == nil {
		return h, true
	}
	sections := allocate(h.lengths)
	for _, section := range sections {
		if _, err := io.ReadFull(file, section); err != nil {
			return h, false
		}
	}
	return h, h.sum(sections) == h.checksum
}

// section makes a slice of the given size in bytes, with room to append to it
// without a copy.
func section[T any](items *[]T, size uint64) []byte {
	const room = maxTailBytes
	var item T
	itemSize := uint64(unsafe.Sizeof(item))
	*items = make([]T, size/itemSize, (size+room)/itemSize)
	return raw(*items)
}

func writeSnapshot(path string, t *table, tip gitcore.OID) error {
	h := cacheHeader{tip: packOID(tip), lastOrdinal: int64(t.lastOrdinal)}
	return writeCacheFile(path, h, raw(t.nodes), raw(t.slots), raw(t.edges), raw(t.trail), t.text)
}

func readSnapshot(path string) (t table, tip gitcore.OID, ok bool) {
	h, ok := readCacheFile(path, func(size [5]uint64) [][]byte {
		return [][]byte{
			section(&t.nodes, size[0]), section(&t.slots, size[1]), section(&t.edges, size[2]),
			section(&t.trail, size[3]), section(&t.text, size[4]),
		}
	})
	t.lastOrdinal = int(h.lastOrdinal)
	return t, unpackOID(h.tip), ok
}

func snapshotTip(path string) gitcore.OID {
	h, _ := readCacheFile(path, nil)
	return unpackOID(h.tip)
}

func writeTail(path string, base, tip gitcore.OID, tail files) error {
	var body []byte
	for file, content := range tail {
		body = append(binary.NativeEndian.AppendUint32(body, uint32(len(file))), file...)
		body = append(binary.NativeEndian.AppendUint32(body, uint32(len(content))), content...)
	}
	return writeCacheFile(path, cacheHeader{base: packOID(base), tip: packOID(tip)}, body)
}

func readTail(path string) (base, tip gitcore.OID, tail files) {
	var body []byte
	h, ok := readCacheFile(path, func(size [5]uint64) [][]byte {
		body = make([]byte, size[0])
		return [][]byte{body}
	})
	if !ok {
		return "", "", nil
	}
	next := func() []byte {
		field := body[4:][:binary.NativeEndian.Uint32(body)]
		body = body[4+len(field):]
		return field
	}
	for tail = (files{}); len(body) > 0; {
		file := string(next())
		tail[file] = next()
	}
	return unpackOID(h.base), unpackOID(h.tip), tail
}
