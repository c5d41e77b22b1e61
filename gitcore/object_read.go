package gitcore

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
)

// OID is an object's id in hex. The empty OID means none: no commit, the empty
// tree or no file.
type OID string

// Short is the id as people read it.
func (id OID) Short() string { return string(id[:min(len(id), 8)]) }

// Valid reports whether text from elsewhere is a whole id.
func (id OID) Valid() bool {
	return len(id) >= 40 && strings.Trim(string(id), "0123456789abcdef") == ""
}

// MaxObjectSize is the largest object that is read into memory.
const MaxObjectSize = 128 << 20

// ErrMissing means that a name or id stands for no object.
var ErrMissing = errors.New("no such object")

// Object is what a name stands for. ID is empty when there is no such object,
// and Data is nil when it is larger than MaxObjectSize.
type Object struct {
	ID   OID
	Type string
	Size int
	Data []byte
}

// ReadMany looks up ids, refs or rev:path names in one exchange with git, and
// calls visit for each in order. Data is valid only during the call, and visit
// must not use the Repo.
func (r *Repo) ReadMany(names []string, visit func(i int, object Object) error) error {
	if len(names) == 0 {
		return nil
	}
	var request bytes.Buffer
	for i, name := range names {
		if strings.ContainsAny(name, "\n\x00") {
			return fmt.Errorf("read %q: %w", name, ErrMissing)
		}
		request.WriteString("contents " + name + "\n")
		if i%512 == 511 {
			request.WriteString("flush\n")
		}
	}
	request.WriteString("flush\n")

	p := &r.reader
	p.mu.Lock()
	defer p.mu.Unlock()
	if err := p.start(); err != nil {
		return err
	}
	// A failed write shows up as a failed read. A long request is written
	// beside the reading, or both pipes would fill.
	send := func(in io.Writer) { _, _ = in.Write(request.Bytes()) }
	if request.Len() > 4096 {
		go send(p.in)
	} else {
		send(p.in)
	}
	var buffer []byte
	for i := range names {
		object, err := readObject(p, &buffer)
		if err != nil {
			return p.stop(fmt.Errorf("read %s: %w", names[i], err))
		}
		if err := visit(i, object); err != nil {
			_ = p.stop(nil) // drops the answers still under way
			return err
		}
	}
	return nil
}

func readObject(p *coprocess, buffer *[]byte) (Object, error) {
	header, err := p.out.ReadString('\n')
	if err != nil {
		return Object{}, err
	}
	if strings.HasSuffix(header, " missing\n") || strings.HasSuffix(header, " ambiguous\n") || strings.HasSuffix(header, " submodule\n") {
		return Object{}, nil
	}
	id, rest, _ := strings.Cut(header[:len(header)-1], " ")
	kind, sizeText, _ := strings.Cut(rest, " ")
	size, err := strconv.Atoi(sizeText)
	if err != nil {
		return Object{}, fmt.Errorf("unexpected answer %q", header)
	}
	object := Object{ID: OID(id), Type: kind, Size: size}
	if size > MaxObjectSize {
		_, err = p.out.Discard(size + 1)
		return object, err
	}
	if cap(*buffer) <= size {
		*buffer = make([]byte, size+1)
	}
	_, err = io.ReadFull(p.out, (*buffer)[:size+1])
	object.Data = (*buffer)[:size]
	return object, err
}

// Read returns one object, or ErrMissing.
func (r *Repo) Read(name string) (Object, error) {
	var found Object
	err := r.ReadMany([]string{name}, func(_ int, object Object) error {
		found = object
		return nil
	})
	if err == nil && found.ID == "" {
		err = fmt.Errorf("read %s: %w", name, ErrMissing)
	}
	return found, err
}

// StreamBlob writes a blob of any size.
func (r *Repo) StreamBlob(w io.Writer, id OID) error {
	return r.git("cat-file", "blob", string(id)).stream(w)
}

// Resolve returns the id that a ref or revision names now, or "" if there is none.
func (r *Repo) Resolve(name string) (OID, error) {
	object, err := r.Read(name)
	if errors.Is(err, ErrMissing) {
		return "", nil
	}
	return object.ID, err
}
