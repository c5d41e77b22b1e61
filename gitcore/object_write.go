package gitcore

import (
	"bytes"
	"compress/zlib"
	"crypto/sha1" //nolint:gosec // Git's object format
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"sync"
)

// packFrom is the batch size at which one pack is cheaper than loose files.
const packFrom = 64

// Batch collects new objects in memory. None is readable until Flush.
type Batch struct {
	repo    *Repo
	objects []pendingObject
	seen    map[OID]bool
}

type pendingObject struct {
	id   OID
	kind string
	data []byte
}

func (o pendingObject) header() []byte { return fmt.Appendf(nil, "%s %d\x00", o.kind, len(o.data)) }

// NewBatch starts an empty batch.
func (r *Repo) NewBatch() *Batch { return &Batch{repo: r, seen: map[OID]bool{}} }

// Blob adds a file's content and returns its id. The batch keeps data.
func (b *Batch) Blob(data []byte) OID { return b.add("blob", data) }

func (b *Batch) add(kind string, data []byte) OID {
	object := pendingObject{kind: kind, data: data}
	sum := b.repo.newHash()
	sum.Write(object.header())
	sum.Write(data)
	object.id = OID(hex.EncodeToString(sum.Sum(nil)))
	if !b.seen[object.id] {
		b.seen[object.id] = true
		b.objects = append(b.objects, object)
	}
	return object.id
}

// HashFile returns the id that a file's bytes would have as a blob.
func (r *Repo) HashFile(path string) (OID, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", err
	}
	sum := r.newHash()
	fmt.Fprintf(sum, "blob %d\x00", info.Size())
	_, err = io.Copy(sum, file)
	return OID(hex.EncodeToString(sum.Sum(nil))), err
}

func (r *Repo) newHash() hash.Hash {
	if r.objectFormat == "sha256" {
		return sha256.New()
	}
	return sha1.New() //nolint:gosec // Git's object format
}

// Flush stores the objects and syncs them to disk, so that a ref may point at them.
func (b *Batch) Flush() error {
	objects := b.objects
	b.objects = nil
	store := b.repo.writeLoose
	if len(objects) >= packFrom {
		store = b.repo.writePack
	}
	if err := store(objects); err != nil {
		return fmt.Errorf("store objects: %w", err)
	}
	return nil
}

// deflaters only frame their input. Our objects are small or mostly hashes, so
// compressing costs more than it saves before Git packs them as deltas.
var deflaters = sync.Pool{New: func() any {
	writer, _ := zlib.NewWriterLevel(nil, zlib.NoCompression) // the level is valid
	return writer
}}

func deflate(out *bytes.Buffer, parts ...[]byte) {
	writer := deflaters.Get().(*zlib.Writer)
	defer deflaters.Put(writer)
	writer.Reset(out)
	for _, part := range parts {
		_, _ = writer.Write(part) // a Buffer takes everything
	}
	_ = writer.Close()
}

func (r *Repo) writePack(objects []pendingObject) error {
	pack := bytes.NewBuffer(binary.BigEndian.AppendUint32([]byte("PACK\x00\x00\x00\x02"), uint32(len(objects))))
	kinds := map[string]byte{"commit": 1, "tree": 2, "blob": 3}
	for _, object := range objects {
		size := uint64(len(object.data))
		first := kinds[object.kind]<<4 | byte(size&15)
		if size < 16 {
			pack.WriteByte(first)
		} else {
			pack.Write(binary.AppendUvarint([]byte{first | 0x80}, size>>4))
		}
		deflate(pack, object.data)
	}
	sum := r.newHash()
	sum.Write(pack.Bytes())
	return r.git("index-pack", "--stdin").input(sum.Sum(pack.Bytes())).run()
}

// writeLoose starts the disk writes of all files before it waits for any, so
// that they share one journal commit.
func (r *Repo) writeLoose(objects []pendingObject) (err error) {
	dir := filepath.Join(r.CommonDir, "objects")
	files := make([]*os.File, 0, len(objects))
	defer func() {
		for _, file := range files {
			file.Close()
			if err != nil {
				_ = os.Remove(file.Name())
			}
		}
	}()
	var content bytes.Buffer
	for _, object := range objects {
		file, err := os.CreateTemp(dir, "tmp_obj_")
		if err != nil {
			return err
		}
		files = append(files, file)
		content.Reset()
		deflate(&content, object.header(), object.data)
		if _, err := file.Write(content.Bytes()); err != nil {
			return err
		}
		if err := file.Chmod(0o444); err != nil {
			return err
		}
		startWriteback(file)
	}
	if err := syncFiles(files); err != nil {
		return err
	}
	for i, object := range objects {
		if err := placeLoose(files[i].Name(), dir, object.id); err != nil {
			return err
		}
	}
	return nil
}

func placeLoose(temp, objectsDir string, id OID) (err error) {
	shard := filepath.Join(objectsDir, string(id[:2]))
	for range 4 { // git gc removes empty shards at any moment
		if err = os.Rename(temp, filepath.Join(shard, string(id[2:]))); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		// The parent's mode carries core.sharedRepository, whatever our umask.
		if parent, statErr := os.Stat(objectsDir); statErr == nil && os.Mkdir(shard, 0o700) == nil {
			_ = os.Chmod(shard, parent.Mode())
		}
	}
	return err
}
